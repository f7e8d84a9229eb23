import type { ParsedStep } from "../model/plan.ts";
import { checkExpectations } from "./checks/expectations.ts";
import { observeCommand } from "./checks/observe.ts";
import type { StepContext } from "./context.ts";
import { checkAnswerWasRead } from "./scene/dialog.ts";
import { takeBackground } from "./stop.ts";

/** Lets a background command end by itself, and checks how it does. */
export async function runWait(test: StepContext, step: ParsedStep<"wait">): Promise<void> {
  const command = takeBackground(test, step.wait);
  test.record.note(`waiting for "${step.wait}"`);

  await test.launcher.finish(command, step.timeoutSeconds);
  if (test.isAborted) return;
  observeCommand(test, command, step);

  test.collectViolations();
  checkAnswerWasRead(command);
  await checkExpectations(test, step, command);
}
