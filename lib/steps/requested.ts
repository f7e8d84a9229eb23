import { TestFailure } from "../base/problem.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { StepContext } from "./context.ts";

/** Checks how often a server was asked, and for what. */
export function runRequested(_test: StepContext, { requested: name }: ParsedStep<"requested">): void {
  throw new TestFailure({ kind: "error", summary: `there is no server named "${name}"`, fix: "declare it" });
}
