// A `console` block: commands, each with the lines that it must print.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { escapeRegExp } from "../../lib/base/text.ts";

export interface Exchange {
  command: string;
  expected: string[];
}

export function exchangesOf(transcript: string): Exchange[] {
  const [before, ...parts] = transcript.split(/^\$ /m);
  assert.equal(before.trim(), "", "a console block must start with a `$ ` line");
  return parts.map((part) => {
    const [command, ...lines] = part.split(/(?<!\\)\n/);
    return { command, expected: lines.filter((line) => !["", "..."].includes(line.trim())) };
  });
}

/** Hides what differs from run to run. `root` is the project's folder, which lies two below the temporary one. */
function mask(line: string, root: string): string {
  const temporary = new RegExp(`(?:${escapeRegExp(dirname(dirname(root)))}|/tmp)/[^\\s'"]+`, "g");
  return line.trim()
    .replace(temporary, "<temp>")
    .replace(/\b\d+(?:\.\d+)? ?m?s\b/g, "<duration>")
    .replace(/\b(pid[ =])\d+/g, "$1<pid>");
}

/** The first expected line that the output lacks, in order. `...` within a line stands for any text. */
export function firstMissing(expected: readonly string[], output: string, root: string): string | undefined {
  // A masked path would hide the end of one that the page shortens with `...`.
  const lines = output.split("\n").map((line) => [line.trim(), mask(line, root)]);
  let next = 0;
  return expected.find((line) => {
    const pattern = new RegExp(`^${mask(line, root).split("...").map(escapeRegExp).join(".*")}$`);
    next = lines.findIndex((forms, index) => index >= next && forms.some((form) => pattern.test(form))) + 1;
    return next === 0;
  });
}
