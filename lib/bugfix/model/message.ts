import { stripEscapes } from "../../base/text.ts";

/** A runner's text without colours, which pytest's XML spells as `#x1B[0m`. */
export function withoutColours(text: string): string {
  return stripEscapes(text).replace(/#x1B\[[\d;]*m/g, "");
}

/** A message without what differs from run to run: addresses, temporary paths, pids, times and durations. */
export function steadyMessage(message: string): string {
  return message.replace(
    /\b0x[\da-f]{6,}|\S*\/(?:tmp|var\/folders|badguys-|pytest-of-)\S*|\bpid \d+|\d\d:\d\d:[\d.]+|\b[\d.]+ ?m?s\b/gi,
    "…",
  );
}

/** The first line of a message without its values, so that `assert 1 == 3` and `assert -2 == 5` are alike. */
export function shapeOf(message: string): string {
  return steadyMessage(message.split("\n")[0].slice(0, 500)).replace(/"[^"]*"|'[^']*'|-?\d[\d.]*/g, "…");
}

/** A message's first line. If that only announces what follows, as Node's assertions do, all of it on one line. */
export function gistOf(message: string): string {
  const [first] = message.split("\n");
  return first.endsWith(":") ? message.replace(/\s+/g, " ").trim() : first;
}
