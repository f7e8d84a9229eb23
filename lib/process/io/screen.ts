import { Emulator } from "../../deps/xterm.ts";

/** The size of a terminal. */
export interface ScreenSize {
  rows: number;
  cols: number;
}

/** The emulator's public `write` waits on a timer, which a test's code can replace and a report cannot wait for. */
interface EmulatorCore {
  _core: { writeSync(bytes: Uint8Array): void };
}

/** What a person would see in a terminal. */
export class Screen {
  readonly #emulator: InstanceType<typeof Emulator>;

  /** `onReply` gets what a real terminal answers when asked, for instance, where its cursor is. */
  constructor(size: ScreenSize, onReply: (text: string) => void) {
    this.#emulator = new Emulator({ ...size, scrollback: 0, logLevel: "off", allowProposedApi: true });
    this.#emulator.onData(onReply);
  }

  draw(bytes: Uint8Array): void {
    (this.#emulator as unknown as EmulatorCore)._core.writeSync(bytes);
  }

  /** What a key sends now: a full-screen program may have asked for the other form of the cursor keys. */
  spellKey(sequence: string): string {
    return this.#emulator.modes.applicationCursorKeysMode ? sequence.replace(/^\x1b\[(?=[A-H]$)/, "\x1bO") : sequence;
  }

  /** Its rows, each ending in a newline, without blanks at their ends or empty rows at the bottom. */
  text(): string {
    const { rows, buffer: { active } } = this.#emulator;
    const lines = Array.from({ length: rows }, (_, row) => active.getLine(active.baseY + row)?.translateToString());
    const text = lines.map((line = "") => line.trimEnd()).join("\n").trimEnd();
    return text && `${text}\n`;
  }
}
