import type { ParsedStep, RunnableKind } from "../model/plan.ts";
import type { StepContext } from "./context.ts";
import { STEP_RUNNERS } from "./table.ts";

function runStep<Kind extends RunnableKind>(test: StepContext, step: ParsedStep<Kind>): Promise<void> | void {
  return STEP_RUNNERS[step.kind as Kind](test, step);
}

/** Runs steps in order, until one fails. `list` and `file` name them in reports, unless they are the test's plan. */
export async function runSteps(
  test: StepContext,
  steps: readonly ParsedStep[],
  list?: string,
  file?: string,
): Promise<void> {
  const { record } = test;
  // A named list follows other work, and runs even if that has failed.
  const earlierProblems = list === undefined ? 0 : record.problems.length;
  const prefix = list === undefined ? "" : `${list} `;

  for (const [index, written] of steps.entries()) {
    const hasFailed = record.problems.length > earlierProblems;
    if (hasFailed || test.isAborted || (record.extras.skipReason !== undefined && list !== "after")) return;

    const label = `${prefix}${index + 1} of ${steps.length}${written.name ? ` (${written.name})` : ""}`;
    record.beginStep(index + 1, file === undefined ? label : `${label} in ${file}`, written.source, list);
    const step = test.values.fillStep(written);

    const takenOver = test.takeOver?.(step);
    if (takenOver) return await takenOver;
    await runStep(test, step);
  }
}
