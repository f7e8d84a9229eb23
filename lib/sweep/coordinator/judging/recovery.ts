// Judges what came of running the command again, or the user's own commands, after a faulted run.
import type { Point } from "../../points.ts";
import type { RecoveryStep, SweptRun } from "../../swept_run.ts";
import type { CleanResult, Standard } from "./clean_result.ts";
import { type Flaw, matters } from "./damage.ts";
import { claimsSuccess, flawsAfter, type PointResult } from "./point_result.ts";
import { type Stuck, whyStuck } from "./stuck.ts";

/** What recovery made of the damage. */
interface Recovered {
  /** The losses that it did not bring back. */
  lost: Flaw[];
  stuck?: Stuck;
}

/** Whether a run failed, and left something from which it may not be able to go on. */
export function needsRecovery({ point, run }: PointResult, clean: CleanResult): boolean {
  if (!run?.exit || claimsSuccess(point, run)) return false;
  // The user's own check may see damage that a comparison of files cannot.
  if (run.hasOwnRecovery) return run.changes.length > 0;
  return flawsAfter(point, run, run.changes, clean).some(({ kind }) => kind !== "unfinished");
}

function isStillLost(loss: Flaw, step: RecoveryStep, flaws: readonly Flaw[], isChecked: boolean): boolean {
  const now = flaws.find(({ kind, path }) => kind === "data_loss" && path === loss.path);
  if (!now || now.keptIn !== undefined) return false;

  // A check vouches for content that is not byte for byte a clean run's, but not for a file that has shrunk to little.
  const { before, after } = new Map(step.changes).get(loss.path)!;
  return !isChecked || !after || after.size <= before!.size / 2;
}

/** Judges the recovery of a run that had some losses, perhaps none. */
export function judgeRecovery(point: Point, run: SweptRun, losses: readonly Flaw[], standard: Standard): Recovered {
  const { clean } = standard;
  const serious = losses.filter((loss) => matters(loss, clean));
  if (run.recovery.length === 0) return { lost: serious.filter(({ keptIn }) => keptIn === undefined) };

  const isChecked = run.recovery.some(({ role, exit }) => role === "check" && exit?.code === 0);
  const states = run.recovery.map((step) => ({ step, flaws: flawsAfter(point, run, step.changes, clean) }));
  const lost = serious.filter((loss) => states.every(({ step, flaws }) => isStillLost(loss, step, flaws, isChecked)));
  return lost.length > 0 ? { lost } : { lost, stuck: whyStuck(point, run, standard) };
}
