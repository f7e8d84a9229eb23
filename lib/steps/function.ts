import type { ParsedStep } from "../model/plan.ts";
import type { StepContext } from "./context.ts";

/** Runs a function of the test's code, which fails by throwing. */
export async function runFunction(test: StepContext, step: ParsedStep<"function">): Promise<void> {
  const { record } = test;
  record.note(`step ${record.teardown.step}`);
  // If the function never returns, the coordinator must be able to name it.
  record.saveTeardownState();

  await test.callFunction!(step.fn);
  test.collectViolations();
}
