import { TestFailure } from "../base/problem.ts";
import { shellLine } from "../base/text.ts";
import type { ParsedStep } from "../model/plan.ts";
import { startBackground } from "./background.ts";
import { checkExpectations } from "./checks/expectations.ts";
import { observeCommand } from "./checks/observe.ts";
import type { StepContext } from "./context.ts";
import { guardHiddenState } from "./session/hidden_state.ts";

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

/** Runs a program and checks how it ends, or starts it in the background. */
export async function runCommand(test: StepContext, step: ParsedStep<"command">): Promise<void> {
  guardHiddenState(test, step.stdin);
  if (step.background !== undefined) return await startBackground(test, step, step.background);
  requestSweep(test, step);

  const command = await test.launcher.run(step.argv, step);
  if (test.isAborted) return;
  observeCommand(test, command);

  // This comes first, because a blocked command is the usual reason for whatever else went wrong.
  test.collectViolations();
  await checkExpectations(test, step, command);
  test.launcher.release(command);
}
