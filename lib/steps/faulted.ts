import { TestFailure } from "../base/problem.ts";
import type { ParsedStep } from "../model/plan.ts";
import { Capture } from "../process/capture.ts";
import type { Command } from "../process/command.ts";
import { evidenceOf } from "../safety/launcher.ts";
import { checkContent } from "./checks/expectations.ts";
import type { StepContext } from "./context.ts";

const faultedRuns = new WeakMap<StepContext, Command>();

/** Keeps the command that got a fault, for the `faulted` steps that follow it. */
export function rememberFaultedRun(test: StepContext, command: Command): void {
  faultedRuns.set(test, command);
}

/** A sweep judges the streams apart, so the order in which they were written is not known. */
function bothStreams({ stdout, stderr }: Command): Capture {
  return Capture.of(stdout.text() + stderr.text());
}

/** Checks what the faulted run printed, if it ended in the way that the step names. After a clean run it does nothing. */
export async function runFaulted(test: StepContext, step: ParsedStep<"faulted">): Promise<void> {
  const command = faultedRuns.get(test);
  if (!command) return;

  const ending = command.exit?.code === 0 ? "succeeded" : "failed";
  if (step.faulted !== "any" && step.faulted !== ending) return;

  const found = await checkContent(test, step.stdout, command.stdout, "stdout") ??
    await checkContent(test, step.stderr, command.stderr, "stderr") ??
    (step.output === undefined ? undefined : await checkContent(test, step.output, bothStreams(command), "output"));
  if (found) throw new TestFailure({ ...found, ...evidenceOf(command) });
}
