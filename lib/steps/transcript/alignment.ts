// Holds printed lines against expected ones, and works out the least change that would make them agree.
import { CONTINUATION, type Rewrite } from "../../model/transcript.ts";
import { ANY_LINES, type LinePattern, type Notation, type PrintedLine } from "./notation.ts";

/** Past this many differences, looking for the lines in common would take too long. */
const MOST_EDITS = 2000;

/** Whether the lines are all that the patterns ask for, and no more. `...` never stands for an exit code. */
export function fits(patterns: readonly LinePattern[], lines: readonly PrintedLine[]): boolean {
  let next = 0;
  // Where to try again, with the latest `...` taking one more line.
  let retry: { next: number; at: number } | undefined;

  for (let at = 0; at < lines.length;) {
    const pattern = patterns[next];
    if (pattern === ANY_LINES) {
      retry = { next: ++next, at };
    } else if (pattern?.(lines[at])) {
      next++;
      at++;
    } else if (retry && lines[retry.at].kind !== "exit") {
      next = retry.next;
      at = ++retry.at;
    } else {
      return false;
    }
  }
  return patterns.slice(next).every((pattern) => pattern === ANY_LINES);
}

/** A run of expected lines, by index, in whose place other lines were printed. */
interface Gap {
  dropped: number[];
  printed: PrintedLine[];
}

/** What takes the place of a gap. A `...` in it stays, and the lines beside it are replaced one for one. */
function fillGap({ dropped, printed }: Gap, patterns: readonly LinePattern[]): (number | PrintedLine)[] {
  const first = dropped.findIndex((index) => patterns[index] === ANY_LINES);
  if (first < 0) return printed;

  const output = printed.filter(({ kind }) => kind !== "exit");
  const exit = printed.filter(({ kind }) => kind === "exit");
  const last = dropped.findLastIndex((index) => patterns[index] === ANY_LINES);
  const after = dropped.slice(last + 1).filter((index) => !expectsExit(patterns[index])).length;
  const tail = output.slice(Math.max(first, output.length - after));
  return [...output.slice(0, first), dropped[first], ...tail, ...exit];
}

function expectsExit(pattern: LinePattern): boolean {
  const codes = Array.from({ length: 255 }, (_, index) => `[${index + 1}]`);
  return pattern !== ANY_LINES && codes.some((text) => pattern({ text, unmasked: text, kind: "exit" }));
}

/** The lengths of the runs that are kept, dropped and added, in order. */
async function changesBetween(
  patterns: readonly LinePattern[],
  lines: readonly PrintedLine[],
): Promise<{ count: number; added?: boolean; removed?: boolean }[]> {
  const { diffArrays } = await import("../../deps/diff.ts");
  const comparator = (pattern: unknown, line: unknown): boolean => typeof pattern === "function" && pattern(line);
  const changes = diffArrays<unknown>([...patterns], [...lines], { comparator, maxEditLength: MOST_EDITS });
  if (changes) return changes;

  const shorter = Math.min(patterns.length, lines.length);
  let head = 0;
  while (head < shorter && comparator(patterns[head], lines[head])) head++;
  let tail = 0;
  while (head + tail < shorter && comparator(patterns.at(-1 - tail), lines.at(-1 - tail))) tail++;
  return [
    { count: head },
    { count: patterns.length - head - tail, removed: true },
    { count: lines.length - head - tail, added: true },
    { count: tail },
  ];
}

/** The text of the lines that a rewrite stands for. */
export function rewrittenLines(expected: readonly string[], rewrite: Rewrite["expected"]): string[] {
  return rewrite.map((entry) => typeof entry === "number" ? expected[entry] : entry);
}

/** Expected lines that the printed ones fit. Those that still match are kept, patterns included. */
export async function revise(
  notation: Notation,
  expected: readonly string[],
  lines: readonly PrintedLine[],
): Promise<Rewrite["expected"]> {
  const patterns = notation.read(expected);
  const parts: (number | PrintedLine)[][] = [];
  let gap: Gap = { dropped: [], printed: [] };
  let [index, at] = [0, 0];

  for (const { count, added, removed } of await changesBetween(patterns, lines)) {
    const indices = Array.from({ length: added ? 0 : count }, (_, offset) => index + offset);
    if (added) gap.printed = gap.printed.concat(lines.slice(at, at + count));
    else if (removed) gap.dropped = gap.dropped.concat(indices);
    else {
      parts.push(fillGap(gap, patterns), indices);
      gap = { dropped: [], printed: [] };
    }
    if (!added) index += count;
    if (!removed) at += count;
  }
  parts.push(fillGap(gap, patterns));

  const revised = parts.flat().map((part) => typeof part === "number" ? part : notation.write(part));
  // Right below the command, a kept `> text` would become part of it, and be run.
  if (typeof revised[0] === "number" && CONTINUATION.test(expected[revised[0]])) revised[0] = notation.write(lines[0]);

  // A kept line may change its meaning in its new place, as `[1]` does when it comes last.
  const isSound = fits(notation.read(rewrittenLines(expected, revised)), lines);
  return isSound ? revised : lines.map((line) => notation.write(line));
}
