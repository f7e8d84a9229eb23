import { TestFailure } from "../base/problem.ts";
import { suggest } from "../base/suggest.ts";
import { count, quote, shellLine } from "../base/text.ts";
import { checkMatcher, mismatch } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Matcher } from "../model/step_types.ts";
import { Capture } from "../process/capture.ts";
import type { StepContext } from "./context.ts";

async function fits(args: readonly string[], wanted: readonly string[] | Matcher): Promise<boolean> {
  if (Array.isArray(wanted)) return wanted.length === args.length && wanted.every((arg, index) => arg === args[index]);
  return await checkMatcher(wanted as Matcher, Capture.of(args.join(" ")), "arguments") === undefined;
}

/** Checks how often a stub was called, and with what. */
export async function runCalled(test: StepContext, step: ParsedStep<"called">): Promise<void> {
  const { called: name, with: wanted, times } = step;
  test.record.note(`called ${name}`);

  const calls = test.stubs.calls(name);
  if (!calls) {
    const { names } = test.stubs;
    const fix = names.length > 0 ? suggest(name, names) : `declare it under stubs`;
    throw new TestFailure({ kind: "error", summary: `there is no stub named "${name}"`, fix });
  }

  let matching = 0;
  for (const args of calls) {
    if (wanted === undefined || await fits(args, wanted)) matching++;
  }
  if (times === undefined ? matching > 0 : matching === times) return;

  const filter = wanted === undefined ? "" : ` with ${quote(wanted)}`;
  throw new TestFailure(mismatch(
    `${name} was called ${count(matching, "time")}${filter}`,
    `${times === undefined ? "at least 1 call" : count(times, "call")}${filter}`,
    `${matching} of ${count(calls.length, "call")}`,
    calls.slice(0, 20).map((args) => shellLine([name, ...args])).join("\n"),
  ));
}
