import { stripEscapes } from "../base/text.ts";
import type { Content } from "../process/capture.ts";

const WINDOW_BYTES = 256 * 1024;

const STACK_TRACES: readonly [language: string, mark: RegExp][] = [
  ["Python", /^[ |+]*(?:Exception Group )?Traceback \(most recent call last\):|^ {2}File ".*", line \d+(?:, in .*)?$/m],
  ["JVM", /^Exception in thread "|^[ \t]+at [\w$.@/]+\.[\w$<>]+\((?:[\w$]+\.\w+:\d+|Native Method|Unknown Source)\)/m],
  ["Go", /^goroutine \d+ .*\[[^\]\n]+\]:$/m],
  ["Rust", /^thread '.*'(?: \(\d+\))? (?:panicked at|has overflowed its stack)|^stack backtrace:$/m],
  ["Deno", /^error: Uncaught /m],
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

/** The start and the end of each stream, which is where a message or a trace stands. */
function excerpts({ stdout, stderr }: Printed): string[] {
  return [stderr, stdout].flatMap((content) =>
    content.size <= 2 * WINDOW_BYTES
      ? [content.text()]
      : [content.text(0, WINDOW_BYTES), content.text(content.size - WINDOW_BYTES, WINDOW_BYTES)]
  ).map((text) => stripEscapes(text).replaceAll("\r\n", "\n"));
}

/** The language of the stack trace in a command's output, if there is one. */
export function stackTraceIn(printed: Printed): string | undefined {
  const texts = excerpts(printed);
  return STACK_TRACES.find(([, mark]) => texts.some((text) => mark.test(text)))?.[0];
}

/** Whether a command printed nothing that a person could read. */
export function isSilent(printed: Printed): boolean {
  return excerpts(printed).every((text) => text.trim() === "");
}
