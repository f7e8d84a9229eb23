// What a user would run next in the folders that a faulted run left.
import type { RunningJob } from "../../lane/running_job.ts";
import type { ParsedStep } from "../../model/plan.ts";
import type { RecoveryCommands, RecoveryStep, SweptRunInput } from "../swept_run.ts";
import { type Limits, runToItsEnd } from "./run_to_end.ts";
import { changesSince, type WatchedState } from "./watched_state.ts";

/** One command to run. Without a script it is the swept command again. */
interface Planned {
  role: RecoveryStep["role"];
  script?: string;
}

/** The commands that follow a run. */
export function recoveryPlan({ point, recovers }: SweptRunInput, { recover, check }: RecoveryCommands): Planned[] {
  const rerun: Planned = { role: "rerun" };
  const checks: Planned[] = check === undefined ? [] : [{ role: "check", script: check }];

  // After a clean run: does the check hold, or how does a second run end?
  if (!point) return recovers ? [rerun] : checks;
  if (!recovers) return [];
  return recover === undefined ? [rerun, ...checks] : [{ role: "recover", script: recover }, ...checks, rerun];
}

/** Runs those commands in turn, with no fault, and notes how each leaves the folders. */
export async function recover(
  running: RunningJob,
  step: ParsedStep<"command">,
  plan: readonly Planned[],
  before: WatchedState,
  limits: Limits,
): Promise<RecoveryStep[]> {
  const steps: RecoveryStep[] = [];

  for (const { role, script } of plan) {
    const argv = script === undefined ? step.argv : ["/bin/sh", "-c", script];
    // A script shares the command's folder and environment, but not its input.
    const own = script === undefined ? step : { kind: step.kind, argv, cwd: step.cwd, env: step.env };

    // The command itself may be what the fault destroyed.
    const { exit, seconds, stdout, stderr } = await runToItsEnd(running, own, argv, limits)
      .catch((error: Error) => ({ exit: { code: 127, signal: null }, seconds: 0, stdout: "", stderr: error.message }));
    steps.push({ role, exit, seconds, stdout, stderr, changes: changesSince(before, running.job.folder) });
  }
  return steps;
}
