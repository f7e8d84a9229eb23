import { stripEscapes } from "../../base/text.ts";
import type { Content } from "../../process/capture.ts";
import { lineWindows } from "../../process/line_windows.ts";

const decoder = new TextDecoder();

const STACK_TRACES: readonly [language: string, mark: RegExp][] = [
  ["Python", /^[ |+]*(?:Exception Group )?Traceback \(most recent call last\):|^ {2}File ".*", line \d+(?:, in .*)?$/m],
  ["JVM", /^Exception in thread "|^[ \t]+at [\w$.@/-]+\.[\w$<>]+\((?:[\w$]+\.\w+:\d+|Native Method|Unknown Source)\)/m],
  ["Go", /^goroutine \d+ .*\[[^\]\n]+\]:$/m],
  ["Rust", /^thread '.*'(?: \(\d+\))? (?:panicked at|has overflowed its stack)|^stack backtrace:$/m],
  ["Ruby", /^[^:\n]+:\d+:in [`'][^'\n]+'(?:$|: unhandled exception$|: .*\([A-Z][\w:]*\)$)/m],
  ["Deno", /^error: Uncaught /m],
  // A thrown value that is no Error has no frames.
  ["Node", /^\(Use `node --trace-uncaught /m],
  [
    "Node or Deno",
    /^ {2,}at (?:.+ \(.+:\d+:\d+\)|(?:async )?(?:\/|file:|node:|ext:|https?:|\[\w+\]).*:\d+:\d+)(?: \{)?$/m,
  ],
];

/** What a command printed. */
export interface Printed {
  stdout: Content;
  stderr: Content;
}

/** Both streams as plain text, in pieces of whole lines. */
export function* textsOf({ stdout, stderr }: Printed): Generator<string> {
  for (const content of [stderr, stdout]) {
    for (const window of lineWindows(content)) yield stripEscapes(decoder.decode(window)).replaceAll("\r\n", "\n");
  }
}

/** The language of the stack trace in a command's output, if there is one. */
export function stackTraceIn(printed: Printed): string | undefined {
  for (const text of textsOf(printed)) {
    const found = STACK_TRACES.find(([, mark]) => mark.test(text));
    if (found) return found[0];
  }
  return undefined;
}

/** Whether a command printed nothing that a person could read. */
export function isSilent(printed: Printed): boolean {
  return textsOf(printed).every((text) => !/[^\s\p{Cc}]/u.test(text));
}
