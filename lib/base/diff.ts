import { clip, visible } from "./text.ts";

const MOST_LINES = 60;
const LINE_LENGTH = 400;

/**
 * A short unified diff. `firstLine` is the line of its file on which `before` starts. The library loads only when
 * something differs, which keeps start-up quick.
 */
export async function diffText(
  before: string,
  after: string,
  labels: readonly [string, string],
  firstLine = 1,
): Promise<string> {
  const { structuredPatch } = await import("../deps/diff.ts");
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, maxEditLength: 1000 });
  const lines = patch
    ? patch.hunks.flatMap((hunk) => [`@@ line ${hunk.oldStart + firstLine - 1} @@`, ...hunk.lines])
    : firstDifferentLine(before, after);
  const shown = lines.slice(0, MOST_LINES).map((line) => clip(revealed(line), LINE_LENGTH));
  if (lines.length > MOST_LINES) shown.push(`… ${lines.length - MOST_LINES} more lines`);
  shown.push(...hiddenDifference(before, after).map(revealed));
  return [`--- ${labels[0]}`, `+++ ${labels[1]}`, ...shown].join("\n");
}

/** Spells out what cannot be seen in a changed line: blanks at its end, and characters that look like none or a space. */
function revealed(line: string): string {
  if (!/^[-+]/.test(line)) return line;
  const spell = (char: string): string => ({ " ": "\\x20", "\t": "\\t" })[char] ?? "\\r";
  return withAccentsSpelled(visible(line)).replace(/[ \t]$|\r/g, spell);
}

/** An `e` followed by a combining accent looks just like `é`, so such an accent is shown by its code. */
function withAccentsSpelled(line: string): string {
  if (line.normalize("NFC") === line) return line;
  return line.replace(/\p{M}/gu, (mark) => `\\u${mark.codePointAt(0)!.toString(16).padStart(4, "0")}`);
}

function indexOfDifference(before: string, after: string): number {
  let index = 0;
  while (index < before.length && before[index] === after[index]) index++;
  return index;
}

/** The text around the first difference, if that lies in the part of a long line that the diff leaves out. */
function hiddenDifference(before: string, after: string): string[] {
  const index = indexOfDifference(before, after);
  const column = index - before.lastIndexOf("\n", index - 1);
  if (column < LINE_LENGTH - 10) return [];

  const around = (text: string): string => text.slice(index - 40, index + 40).split("\n")[0];
  return [`@@ it first differs at column ${column} @@`, `-…${around(before)}…`, `+…${around(after)}…`];
}

function firstDifferentLine(before: string, after: string): string[] {
  const index = indexOfDifference(before, after);
  const start = index === 0 ? 0 : before.lastIndexOf("\n", index - 1) + 1;
  const lineOf = (text: string): string => text.slice(start, start + LINE_LENGTH).split("\n")[0];
  return ["@@ too different for a diff; the first line that differs @@", `-${lineOf(before)}`, `+${lineOf(after)}`];
}
