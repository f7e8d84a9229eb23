// Whether the damage keeps a command from its result, or the next run only does what any second run would.
import { areaOf } from "../../areas.ts";
import type { Point } from "../../points.ts";
import type { Changes, RecoveryStep, SweptRun } from "../../swept_run.ts";
import type { CleanResult, Standard } from "./clean_result.ts";
import { type Flaw, matters } from "./damage.ts";
import { describeEnd, flawsAfter } from "./point_result.ts";

/** Why the command cannot reach a clean run's result, and the step that shows it. */
export interface Stuck {
  words: string;
  step: RecoveryStep;
}

const NAMES = { recover: "the recover command", check: "the check", rerun: "the next run" } as const;

function failed(step: RecoveryStep): Stuck {
  return { step, words: `${NAMES[step.role]} ${describeEnd(step)}` };
}

/** Whether all the work is done, once a faulted run or its recovery has made these changes. */
function isComplete(point: Point, run: SweptRun, changes: SweptRun["changes"], clean: CleanResult): boolean {
  const changed = new Map(changes);
  const isDone = (path: string): boolean =>
    changed.has(path) || !matters({ kind: "unfinished", path, words: "" }, clean);
  return [...clean.goals.keys()].every(isDone) &&
    flawsAfter(point, run, changes, clean).every((flaw) => flaw.isStray || !matters(flaw, clean));
}

/** Whether the next run made all that is wrong once more, whole, under other names: `cp -r a b` does once `b` exists. */
function isRedoneElsewhere(wrong: readonly Flaw[], earlier: Changes, now: Changes, clean: CleanResult): boolean {
  const isExtra = (path: string): boolean =>
    !earlier.has(path) && !clean.goals.has(path) && !clean.varyingFolderOf(path) && !clean.paths.isCache(path);
  const extras = [...now].filter(([path, { before }]) => !before && isExtra(path) && areaOf(path) !== "$TMPDIR");
  const contents = new Set(extras.map(([, { after }]) => after!.content));

  const goals = wrong.map(({ path }) => clean.goals.get(path));
  // Empty files and folders all look alike.
  return goals.some((goal) => goal?.state?.size) &&
    goals.every((goal) => goal?.state && !goal.isRewrite && contents.has(goal.state.content));
}

/** What a next run that exited 0 left wrong, because of the damage in `start`. */
function leftWrong(
  point: Point,
  run: SweptRun,
  start: SweptRun["changes"],
  rerun: RecoveryStep,
  { clean, secondRun }: Standard,
): Flaw | undefined {
  const [earlier, now, second] = [start, rerun.changes, secondRun?.changes].map((changes) => new Map(changes));
  const flawed = new Set(flawsAfter(point, run, start, clean).map(({ path }) => path));

  // `sed -i 1d f g` takes another line from `f`, whatever became of `g`.
  const isAsAfterTwoRuns = (path: string): boolean => {
    const state = second.get(path)?.after;
    if (!state || state.content !== now.get(path)?.after?.content) return false;
    // Of a path that the faulted run never came to, an empty file shows that the input is gone.
    return earlier.has(path) ? !flawed.has(path) : secondRun!.exit?.code === 0 && state.size > 0;
  };

  const wrong = flawsAfter(point, run, rerun.changes, clean)
    .filter((flaw) => !flaw.isStray && flaw.keptIn !== flaw.path && matters(flaw, clean))
    .filter(({ path }) => !isAsAfterTwoRuns(path));
  return isRedoneElsewhere(wrong, earlier, now, clean) ? undefined : wrong[0];
}

/** Judges a run that has had its recovery. */
export function whyStuck(point: Point, run: SweptRun, standard: Standard): Stuck | undefined {
  const { clean, secondRun } = standard;
  const stepOf = (role: RecoveryStep["role"]): RecoveryStep | undefined =>
    run.recovery.find((one) => one.role === role);

  const [recover, check, rerun] = [stepOf("recover"), stepOf("check"), stepOf("rerun")!];
  if (check && check.exit?.code !== 0) return failed(check);

  // With the work done, the next run need only end as a second run usually does.
  const code = rerun.exit?.code;
  const endsAsUsual = code === 0 || (code !== undefined && code === secondRun?.exit?.code);
  const start = (recover ?? run).changes;
  if (isComplete(point, run, start, clean)) return endsAsUsual ? undefined : failed(rerun);

  if (code !== 0) {
    // It may finish the work, and yet complain of the part that was done already.
    if (endsAsUsual && isComplete(point, run, rerun.changes, clean)) return undefined;
    return failed(recover && recover.exit?.code !== 0 ? recover : rerun);
  }

  const wrong = check ? undefined : leftWrong(point, run, start, rerun, standard);
  return wrong && { step: rerun, words: `${NAMES.rerun} exited 0 but left ${wrong.words}` };
}
