// How a problem shows what differs: once, and on a terminal in colour.
import type { Problem } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import type { Paint } from "./output.ts";

const DIFF_HEAD = /^--- .*\n\+\+\+ .*\n@@ /m;

/** A problem without the fields that only say again what another shows. */
export function withoutRepeats(problem: Problem): Problem {
  const { checked: stream, details = "" } = problem;

  if (DIFF_HEAD.test(details)) {
    const rest = stream ? { ...problem, [stream]: undefined } : problem;
    return problem.kind === "assertion" ? { ...rest, expected: undefined, actual: undefined } : rest;
  }

  const text = stream && problem[stream];
  if (!text || ![quote(text), quote(`${text}\n`)].includes(problem.actual!)) return problem;
  // Quotes show the exact end of one line, and a block is easier to read for several.
  return text.includes("\n") ? { ...problem, actual: undefined } : { ...problem, [stream]: undefined };
}

/** Colours the lines of the diff in some text, if it has one. */
export function paintDiff(text: string, paint: Paint): string {
  const start = text.search(DIFF_HEAD);
  if (start < 0) return text;

  const colours = { "-": "red", "+": "green", "@": "dim" } as const;
  const paintLine = (line: string): string => paint(colours[line[0] as keyof typeof colours], line);
  return text.slice(0, start) + text.slice(start).replace(/^[-+@].*/gm, paintLine);
}
