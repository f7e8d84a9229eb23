import { TestFailure } from "../base/problem.ts";
import { shellLine } from "../base/text.ts";
import { now } from "../base/time.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Command } from "../process/command.ts";
import { startBackground } from "./background.ts";
import { checkExpectations } from "./checks/expectations.ts";
import { observeCommand } from "./checks/observe.ts";
import type { StepContext } from "./context.ts";
import { checkAnswerWasRead } from "./scene/dialog.ts";
import { guardHiddenState } from "./session/hidden_state.ts";
import { finishDialog, startCommand } from "./start.ts";

/** Notes that the step has faults. The coordinator sweeps it once the test has passed without any. */
function requestSweep(test: StepContext, { argv, faults, accept = [] }: ParsedStep<"command">): void {
  if (!faults) return;
  if (test.workdir !== test.scratch || test.meta.makesCommit) {
    throw new TestFailure({
      kind: "error",
      summary: "a step with faults runs many times, so its test must work in scratch and must not commit",
      fix: `set workdir = "scratch" on the test, and build what it needs there`,
    });
  }
  test.record.extras.sweep = { step: test.record.teardown.step!, command: test.mask(shellLine(argv)), faults, accept };
}

/** Answers the command's prompts, and returns what is left of the step's time. */
async function timeAfterDialog(
  command: Command,
  { dialog, timeoutSeconds }: ParsedStep<"command">,
): Promise<number | undefined> {
  if (!dialog) return timeoutSeconds;

  const startedAt = now();
  await finishDialog(command);
  return timeoutSeconds && Math.max(1, Math.ceil(10 * (timeoutSeconds - (now() - startedAt)))) / 10;
}

/** Runs a program and checks how it ends, or starts it in the background. */
export async function runCommand(test: StepContext, step: ParsedStep<"command">): Promise<void> {
  guardHiddenState(test, step.stdin);
  if (step.background !== undefined) return await startBackground(test, step, step.background);
  requestSweep(test, step);

  const command = await startCommand(test, step);
  await test.launcher.finish(command, await timeAfterDialog(command, step));
  if (test.isAborted) return;
  observeCommand(test, command, step);

  // This comes first, because a blocked command is the usual reason for whatever else went wrong.
  test.collectViolations();
  checkAnswerWasRead(command);
  await checkExpectations(test, step, command);
  test.launcher.release(command);
}
