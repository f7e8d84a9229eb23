import { hasSubset } from "../../base/data.ts";
import { attempt } from "../../base/files.ts";
import { type Problem, TestFailure } from "../../base/problem.ts";
import type { StepContext } from "../context.ts";

/** Fails the test for good, caught or not, unless it may look at hidden state. */
export function demandImplementationTest(test: StepContext): void {
  const tags = test.meta.tags ?? [];
  if (tags.includes("implementation") && !tags.includes("parity")) return;
  const problem: Problem = {
    kind: "parity",
    summary: "the test asked for the target's internal state, which only implementation tests may see",
    fix: "check what the public interface shows, or move the test under implementation/, with no parity tag",
  };
  test.record.add(problem);
  throw new TestFailure(problem);
}

/** Checks JSON that is about to reach a target, by a session or as a command's stdin. */
export function guardHiddenState(test: StepContext, input: string | Uint8Array | undefined): void {
  const secret = test.target?.internalStateRequest;
  if (!secret || input === undefined) return;
  const text = typeof input === "string" ? input : new TextDecoder().decode(input);
  // Whole, for a request over several lines; and flattened, for a batch.
  const requests = [...new Set([text, ...text.split("\n")])].flatMap((part) => attempt(() => JSON.parse(part)));
  if (requests.some((request) => hasSubset(request, secret))) demandImplementationTest(test);
}
