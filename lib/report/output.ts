import { reasonOf } from "../base/errors.ts";
import { writeAll } from "../base/files.ts";
import { after, sleepSync } from "../base/time.ts";

const COLOURS = { red: 31, green: 32, yellow: 33, dim: 2, bold: 1 } as const;
const ERASE_LINE = "\r\x1b[K";
const encoder = new TextEncoder();

/** A way to colour text. */
export type Paint = (colour: keyof typeof COLOURS, text: string) => string;

/** Leaves text as it is. */
export const NO_PAINT: Paint = (_, text) => text;

/** Whether this is a job of GitHub Actions. */
export const ON_GITHUB: boolean = Deno.env.get("GITHUB_ACTIONS") === "true";

/** GitHub obeys `::command::` at the start of a line, and `##[command]` anywhere in one. */
export function defuseWorkflowCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, "$1| ::").replaceAll("##[", "##\\[");
}

/** How long lines may wait to be written together. One write for each line would add about 5% to a test's time. */
const GATHER_SECONDS = 0.05;

let liveLine = "";
const gathered: string[] = [];
let cancelGathering: (() => void) | undefined;

/** Prints lines on stdout within a moment, and before anything that is written later. */
export function printSoon(text: string): void {
  gathered.push(text);
  if (gathered.length === 1) cancelGathering = after(GATHER_SECONDS, flushOutput);
}

/** Writes the lines that `printSoon` holds. */
export function flushOutput(): void {
  if (gathered.length === 0) return;
  cancelGathering?.();
  stdout.line(gathered.splice(0).join("\n"));
}

/** Stdout or stderr. Writing never throws: a reader that has gone away is no reason to skip cleanup. */
class OutputStream {
  /** Why output was lost, as on a full disk. A closed pipe or terminal does not count. */
  failure?: string;
  readonly isTerminal: boolean;
  readonly paint: Paint;

  constructor(private readonly file: typeof Deno.stdout) {
    this.isTerminal = file.isTerminal() && Deno.env.get("TERM") !== "dumb";
    const colourful: Paint = (colour, text) => `\x1b[${COLOURS[colour]}m${text}\x1b[0m`;
    this.paint = this.isTerminal && !Deno.env.get("NO_COLOR") ? colourful : NO_PAINT;
  }

  /** Writes exactly this. */
  raw(text: string): void {
    flushOutput();
    writeAll({ writeSync: (bytes) => this.#writeSome(bytes) }, encoder.encode(text));
  }

  /** Returns how many bytes are dealt with: none if the reader is busy, and all if they cannot be written. */
  #writeSome(bytes: Uint8Array): number {
    try {
      return this.file.writeSync(bytes);
    } catch (error) {
      if (error instanceof Deno.errors.WouldBlock) {
        sleepSync(0.005);
        return 0;
      }
      if (!(error instanceof Deno.errors.BrokenPipe) && !this.isTerminal) this.failure ??= reasonOf(error);
      return bytes.length;
    }
  }

  /** Writes whole lines, above the live one. */
  line(text: string): void {
    flushOutput();
    if (liveLine) stderr.raw(ERASE_LINE);
    this.raw(`${ON_GITHUB ? defuseWorkflowCommands(text) : text}\n`);
    if (liveLine) stderr.raw(liveLine);
  }
}

/** Where results go. */
export const stdout: OutputStream = new OutputStream(Deno.stdout);

/** Where everything else goes. */
export const stderr: OutputStream = new OutputStream(Deno.stderr);

/** Shows one line that is redrawn in place at the bottom of a terminal. Empty text removes it. */
export function showLive(text: string): void {
  if (!stderr.isTerminal || (text === "" && liveLine === "")) return;
  flushOutput();
  let columns = 80;
  try {
    columns = Deno.consoleSize().columns || columns;
  } catch {
    // Some terminals do not tell.
  }
  // A line that wraps could not be erased again, and a character beyond Latin may be two columns wide.
  const fitted = [...text].filter((char) => (columns -= char > "\u0fff" ? 2 : 1) > 0).join("");
  liveLine = fitted && stderr.paint("dim", fitted);
  stderr.raw(ERASE_LINE + liveLine);
}
