// What to say when a command's result is not the one in the transcript.
import { diffText } from "../../base/diff.ts";
import type { Problem } from "../../base/problem.ts";
import { type Exchange, fromByteText } from "../../model/transcript.ts";
import { revise, rewrittenLines } from "./alignment.ts";
import type { Notation, PrintedLine } from "./notation.ts";

/** A prompt with a space before it, or none after it. The examples in a help text are indented further. */
const NEARLY_A_COMMAND = /^ \$ \S|^\$[a-z]/;

/** An expected line that was surely meant as a command, since nothing like it was printed. `--update` would drop it. */
export function mistypedCommand({ expected }: Exchange, lines: readonly PrintedLine[]): string | undefined {
  const isPrinted = lines.some(({ text }) => NEARLY_A_COMMAND.test(text));
  return isPrinted
    ? undefined
    : expected.find((text) => NEARLY_A_COMMAND.test(text) && !/ \((?:re|glob|esc)\)$/.test(text));
}

function fixOfDifference(notation: Notation, exchange: Exchange, lines: readonly PrintedLine[]): string {
  const mistyped = mistypedCommand(exchange, lines);
  if (mistyped !== undefined) {
    return `if this is a command, start it with "$ " as the others; if it is old output, delete it: ${
      fromByteText(mistyped)
    }`;
  }

  const badPattern = exchange.expected.find(notation.isBadPattern);
  return badPattern === undefined
    ? "if the change is right, run with --update; where a line varies, end it in (re) or (glob)"
    : `this is not a valid regular expression, so escape or close its brackets: ${fromByteText(badPattern)}`;
}

/** The problem of a command whose result does not fit. */
export async function describeDifference(
  notation: Notation,
  exchange: Exchange,
  lines: PrintedLine[],
): Promise<Problem> {
  const { expected, line, command } = exchange;
  const revised = await revise(notation, expected, lines);
  const asText = (lines: readonly string[]): string => fromByteText(lines.map((text) => `${text}\n`).join(""));
  const [before, after] = [asText(expected), asText(rewrittenLines(expected, revised))];
  return {
    kind: "assertion",
    summary: "the command's output or exit code differs from the transcript",
    details: await diffText(before, after, ["expected", "actual"], line + command.split("\n").length),
    fix: fixOfDifference(notation, exchange, lines),
  };
}
