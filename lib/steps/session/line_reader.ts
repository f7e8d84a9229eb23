import { finishesWithin } from "../../base/time.ts";
import { MOST_IN_MEMORY_BYTES } from "../../process/capture.ts";
import type { Command } from "../../process/command.ts";

const NEWLINE = 10;
const PREVIEW_BYTES = 400;

/** Takes a running command's stdout one line at a time. */
export class LineReader {
  readonly #command: Command;
  /** How much of stdout has been taken, and how much more is known to hold no newline. */
  #taken = 0;
  #searched = 0;
  #hasEnded = false;
  #wake?: () => void;

  constructor(command: Command) {
    this.#command = command;
    command.onStdout = () => this.#wake?.();
    // The last line may still be in the pipe when the command exits.
    command.exited.then(() => command.finish()).then(() => {
      this.#hasEnded = true;
      this.#wake?.();
    });
  }

  /** The start of what has arrived and has not been taken. */
  get unread(): string {
    const { stdout } = this.#command;
    return stdout.size > this.#taken ? stdout.text(this.#taken, PREVIEW_BYTES) : "";
  }

  /** Whether the next line is too long to hold. */
  get isOverlong(): boolean {
    return this.#searched >= MOST_IN_MEMORY_BYTES;
  }

  /** The next line; undefined if time runs out, the command ends or the line is overlong. */
  async next(timeoutSeconds: number): Promise<string | undefined> {
    let line: string | undefined;
    const settled = new Promise<void>((resolve) => {
      this.#wake = () => {
        line ??= this.#take();
        if (line !== undefined || this.isOverlong || this.#hasEnded) resolve();
      };
      this.#wake();
    });
    await finishesWithin(timeoutSeconds, settled);
    this.#wake = undefined;
    return line;
  }

  #take(): string | undefined {
    const { stdout } = this.#command;
    const start = this.#taken + this.#searched;
    if (stdout.size <= start) return undefined;
    const fresh = stdout.slice(start, MOST_IN_MEMORY_BYTES - this.#searched);
    const index = fresh.indexOf(NEWLINE);
    if (index < 0) {
      this.#searched += fresh.length;
      return undefined;
    }
    const length = this.#searched + index;
    const line = stdout.text(this.#taken, length);
    this.#taken += length + 1;
    this.#searched = 0;
    return line;
  }
}
