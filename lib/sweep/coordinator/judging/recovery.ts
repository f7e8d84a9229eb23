// Judges what came of running the command again, or the user's own commands, after a faulted run.
import type { Point } from "../../points.ts";
import type { RecoveryStep, SweptRun } from "../../swept_run.ts";
import type { CleanResult } from "./clean_result.ts";
import { type Flaw, matters } from "./damage.ts";
import { claimsSuccess, describeEnd, flawsAfter, type PointResult } from "./point_result.ts";

/** What recovery made of the damage. */
export interface Recovered {
  /** The losses that it did not bring back. */
  lost: Flaw[];
  /** Why the command cannot reach a clean run's result, and the step that shows it. */
  stuck?: { words: string; step: RecoveryStep };
}

const NAMES = { recover: "the recover command", check: "the check", rerun: "the next run" } as const;

/** Whether a run failed, and left something from which it may not be able to go on. */
export function needsRecovery({ point, run }: PointResult, clean: CleanResult): boolean {
  if (!run?.exit || claimsSuccess(point, run)) return false;
  // The user's own check may see damage that a comparison of files cannot.
  if (run.hasOwnRecovery) return run.changes.length > 0;
  return flawsAfter(point, run, run.changes, clean).some(({ kind }) => kind !== "unfinished");
}

/** Whether a run got all its work done before it failed. */
export function isComplete(point: Point, run: SweptRun, clean: CleanResult): boolean {
  const changed = new Map(run.changes);
  const isDone = (path: string): boolean =>
    changed.has(path) || !matters({ kind: "unfinished", path, words: "" }, clean);
  return [...clean.goals.keys()].every(isDone) &&
    flawsAfter(point, run, run.changes, clean).every((flaw) => flaw.isStray || !matters(flaw, clean));
}

function isStillLost(loss: Flaw, step: RecoveryStep, flaws: readonly Flaw[], isChecked: boolean): boolean {
  const now = flaws.find(({ kind, path }) => kind === "data_loss" && path === loss.path);
  if (!now || now.keptIn !== undefined) return false;

  // A check vouches for content that is not byte for byte a clean run's, but not for a file that has shrunk to little.
  const { before, after } = new Map(step.changes).get(loss.path)!;
  return !isChecked || !after || after.size <= before!.size / 2;
}

function whyStuck(point: Point, run: SweptRun, clean: CleanResult, secondRunCode?: number | null): Recovered["stuck"] {
  const stepOf = (role: RecoveryStep["role"]): RecoveryStep | undefined =>
    run.recovery.find((one) => one.role === role);
  const failed = (step: RecoveryStep): Recovered["stuck"] => ({
    step,
    words: `${NAMES[step.role]} ${describeEnd(step)}`,
  });
  const wrongAfter = (step: RecoveryStep): Flaw | undefined =>
    flawsAfter(point, run, step.changes, clean)
      .find((flaw) => !flaw.isStray && flaw.keptIn !== flaw.path && matters(flaw, clean));

  const [recover, check, rerun] = [stepOf("recover"), stepOf("check"), stepOf("rerun")!];
  if (check && check.exit?.code !== 0) return failed(check);

  const code = rerun.exit?.code;
  const wasDone = isComplete(point, recover ? { ...run, changes: recover.changes } : run, clean);
  // With the work done, the next run need only end as a second run usually does.
  if (wasDone) return code === 0 || code === secondRunCode ? undefined : failed(rerun);
  if (code !== 0) return failed(recover && recover.exit?.code !== 0 ? recover : rerun);

  const wrong = check ? undefined : wrongAfter(rerun);
  return wrong && { step: rerun, words: `${NAMES.rerun} exited 0 but left ${wrong.words}` };
}

/**
 * Judges the recovery of a run that had some losses, perhaps none. `secondRunCode` is how the command exits when it
 * follows a clean run.
 */
export function judgeRecovery(
  point: Point,
  run: SweptRun,
  losses: readonly Flaw[],
  clean: CleanResult,
  secondRunCode?: number | null,
): Recovered {
  const serious = losses.filter((loss) => matters(loss, clean));
  if (run.recovery.length === 0) return { lost: serious.filter(({ keptIn }) => keptIn === undefined) };

  const isChecked = run.recovery.some(({ role, exit }) => role === "check" && exit?.code === 0);
  const states = run.recovery.map((step) => ({ step, flaws: flawsAfter(point, run, step.changes, clean) }));
  const lost = serious.filter((loss) => states.every(({ step, flaws }) => isStillLost(loss, step, flaws, isChecked)));
  return lost.length > 0 ? { lost } : { lost, stuck: whyStuck(point, run, clean, secondRunCode) };
}
