// What a user would run next in the folders that a faulted run left.
import { dirname } from "node:path";
import { attempt, isWithin, removeTree } from "../../base/files.ts";
import type { FolderState } from "../../isolation/folder_state.ts";
import type { RunningJob } from "../../lane/running_job.ts";
import type { ParsedStep } from "../../model/plan.ts";
import { pathOf } from "../areas.ts";
import { FAULT_TABLE } from "../faults/table.ts";
import { namesFile } from "../naming.ts";
import {
  MOST_RETRIES,
  type RecoveryCommands,
  type RecoveryStep,
  type SweptRun,
  type SweptRunInput,
} from "../swept_run.ts";
import { type Limits, runToItsEnd } from "./run_to_end.ts";
import { changesSince } from "./watched_state.ts";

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
  if (recover !== undefined) return [{ role: "recover", script: recover }, ...checks, rerun];

  // A command that had no chance to tidy up may leave that to its user, if it says what is in its way.
  const mayRetry = FAULT_TABLE[point.fault].isAbrupt && check === undefined;
  return [rerun, ...checks, ...Array<Planned>(mayRetry ? MOST_RETRIES : 0).fill({ role: "retry" })];
}

/** Deletes what the faulted run made and a failed step names. Returns whether there was any such thing. */
function deleteNamedLeftovers(faulted: SweptRun["changes"], failed: RecoveryStep, folder: string): boolean {
  if (!failed.exit?.code) return false;

  const made = new Set(faulted.filter(([, { before }]) => !before).map(([name]) => name));
  const paths = failed.changes.filter(([name]) => made.has(name) && namesFile(failed, name))
    .map(([name]) => pathOf(name, folder))
    // The command may have put a link in the place of a folder.
    .filter((path) => attempt(() => isWithin(Deno.realPathSync(dirname(path)), folder)));

  for (const path of paths) attempt(() => removeTree(path));
  return paths.length > 0;
}

/** Runs those commands in turn, with no fault, and notes how each leaves the folders. */
export async function recover(
  running: RunningJob,
  step: ParsedStep<"command">,
  plan: readonly Planned[],
  before: FolderState,
  limits: Limits,
): Promise<RecoveryStep[]> {
  const { folder } = running.job;
  const faulted = plan.some(({ role }) => role === "retry") ? changesSince(before, folder) : [];
  const steps: RecoveryStep[] = [];

  for (const { role, script } of plan) {
    if (role === "retry" && !deleteNamedLeftovers(faulted, steps.at(-1)!, folder)) break;

    const argv = script === undefined ? step.argv : ["/bin/sh", "-c", script];
    // A script shares the command's folder and environment, but not its input.
    const own = script === undefined ? step : { kind: step.kind, argv, cwd: step.cwd, env: step.env };

    // The command itself may be what the fault destroyed.
    const { exit, seconds, stdout, stderr } = await runToItsEnd(running, own, argv, limits)
      .catch((error: Error) => ({ exit: { code: 127, signal: null }, seconds: 0, stdout: "", stderr: error.message }));
    steps.push({ role, exit, seconds, stdout, stderr, changes: changesSince(before, folder) });
  }
  return steps;
}
