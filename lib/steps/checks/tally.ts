import { TestFailure } from "../../base/problem.ts";
import { count, quote } from "../../base/text.ts";
import { checkMatcher, mismatch } from "../../model/matcher.ts";
import type { Matcher } from "../../model/step_types.ts";
import type { Content } from "../../process/capture.ts";

/** How many of a stub's calls, or of a server's requests, were as a step describes. */
interface Tally {
  /** Such as `git was called`. */
  event: string;
  noun: string;
  /** What the step asks of each, by key. */
  filters: Record<string, unknown>;
  /** At least one, if not given. */
  times?: number;
  matching: number;
  /** A line for each, matching or not. */
  all: readonly string[];
}

/** Whether content meets a matcher. If it is too large to tell, the step fails, since `times = 0` would hold. */
export async function passesOrFails(matcher: Matcher | undefined, content: Content, subject: string): Promise<boolean> {
  const found = matcher === undefined ? undefined : await checkMatcher(matcher, content, subject);
  if (found?.kind === "error") throw new TestFailure(found);
  return found === undefined;
}

/** Fails unless there were as many as the step wants. */
export function checkTally({ event, noun, filters, times, matching, all }: Tally): void {
  if (times === undefined ? matching > 0 : matching === times) return;

  const filter = Object.entries(filters)
    .filter(([, wanted]) => wanted !== undefined)
    .map(([key, wanted]) => ` with ${key === "with" ? "" : `${key} `}${quote(wanted)}`)
    .join(" and");
  throw new TestFailure(mismatch(
    `${event} ${count(matching, "time")}${filter}`,
    `${times === undefined ? `at least 1 ${noun}` : count(times, noun)}${filter}`,
    `${matching} of ${count(all.length, noun)}`,
    all.slice(0, 20).join("\n"),
  ));
}
