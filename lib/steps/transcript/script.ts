// The shell script of a transcript, and how its output is cut into that of each command.
import { shellWord } from "../../base/text.ts";
import { toByteText, type TranscriptDialect } from "../../model/transcript.ts";

const REST_OF_MARK = /^exit code (\d+), next (\d+), blocked (\d+)\]\n/;

/** What one command gave, as byte text. */
export interface Reply {
  output: string;
  /** Undefined for the command during which the shell ended. */
  code?: number;
  /** What a trap or a background job printed after the last command of a cram file. Cram drops its last byte. */
  trailing?: string;
  /** The length of the guards' tally when the command began, and when it ended. */
  tally: { before: number; after?: number };
}

/** What the shell's output says of the commands. */
export interface Replies {
  /** One for each command that began, in order. */
  replies: Reply[];
  /** Whether the shell went on after the last of them, but not with the next command. */
  wentAstray: boolean;
}

/**
 * Runs the commands with a mark before each and after the last. A mark holds a random word, which the script spells in
 * two halves, so that a command which reads and prints the script does not forge one.
 */
export class Script {
  readonly #halves = crypto.randomUUID().split("-").slice(0, 2);

  constructor(
    private readonly commands: readonly string[],
    private readonly dialect: TranscriptDialect,
    private readonly tallyPrefix: string,
  ) {}

  /** The script as byte text. It has the lines that cram's has, since the shell's messages give their numbers. */
  text(prologue: string): string {
    const [left, right] = this.#halves;
    // The count is kept in the number of arguments, since the commands would see a variable.
    const counted = `"$(($# - 2))"`;
    const count = `while [ -e ${toByteText(shellWord(this.tallyPrefix))}${counted} ]; do set -- "$@" x; done`;
    const format = `'[%s%s: exit code %s, next %s, blocked %s]\\n'`;
    const print = `command printf ${format} ${left} ${right} "$1" "$2" ${counted}`;
    // `$?` is that of the command before, as in a terminal. Under cram it is always 0.
    const status = this.dialect === "cram" ? 0 : `"$1"`;
    const define = `badguys_mark() { ${count}; ${print}; return ${status}; }`;
    // `&& :` keeps `set -e` from acting on the status, and the redirection hides the mark from `set -x`.
    const mark = (index: number): string => `{ badguys_mark "$?" ${index} && :; } 2>/dev/null\n`;

    const commands = this.commands.map((command, index) => `${mark(index)}${command}\n`);
    return `exec 2>&1; ${prologue}${define}; ${commands.join("")}${mark(commands.length)}`;
  }

  /** Cuts the shell's output at the marks. */
  read(output: string): Replies {
    const [, ...parts] = output.split(`[${this.#halves.join("")}: `);
    const replies: Reply[] = [];

    for (const [index, part] of parts.entries()) {
      const [mark = "", code, next, blocked] = part.match(REST_OF_MARK) ?? [];
      const printed = part.slice(mark.length);
      if (Number(next) !== index) return { replies, wentAstray: true };
      if (index > 0) {
        replies[index - 1].code = Number(code);
        replies[index - 1].tally.after = Number(blocked);
      }
      if (index < this.commands.length) replies.push({ output: printed, tally: { before: Number(blocked) } });
      else if (this.dialect === "cram") replies[index - 1].trailing = printed.slice(0, -1);
    }
    return { replies, wentAstray: false };
  }
}
