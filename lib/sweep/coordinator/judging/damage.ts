import { dirname } from "node:path";
import { count } from "../../../base/text.ts";
import type { Change, Changes, PathState } from "../../swept_run.ts";
import type { Baseline, Goal, VaryingFolder } from "./baseline.ts";

/** One way in which a folder is not as a clean run leaves it. */
export interface Flaw {
  /** `unfinished` is no harm by itself: the path is still as it was before. */
  kind: "data_loss" | "litter" | "unfinished";
  path: string;
  /** Goes after "left". */
  words: string;
}

function describeState({ type, size }: PathState): string {
  return type === "file" ? (size === 0 ? "empty" : count(size, "byte")) : `a ${type}`;
}

function meetsGoal(state: PathState | undefined, goal: Goal): boolean {
  if (!goal.varies || !state || !goal.state) return state?.content === goal.state?.content;
  return state.type === goal.state.type && (state.size > 0 || !goal.isFilled);
}

function flawOf(path: string, { before, after, isGone }: Change, goal: Goal | undefined): Flaw | undefined {
  if (isGone && goal?.isMoved) {
    return { kind: "data_loss", path, words: `${path} deleted, not moved (was ${describeState(before!)})` };
  }
  const isOld = after?.content === before?.content;
  if (goal ? meetsGoal(after, goal) : isOld) {
    const mode = (goal?.state ?? before)?.mode;
    if (!after || after.mode === mode) return undefined;
    return { kind: "unfinished", path, words: `${path} with mode ${after.mode.toString(8)}, not ${mode?.toString(8)}` };
  }
  if (isOld) return { kind: "unfinished", path, words: `${path} unchanged` };
  if (before) {
    const state = !after
      ? "deleted"
      : after.size === 0
      ? describeState(after)
      : `with ${describeState(after)} of wrong content`;
    return { kind: "data_loss", path, words: `${path} ${state} (was ${describeState(before)})` };
  }
  const words = goal?.state
    ? `${path} half made (${describeState(after!)}; a clean run makes ${describeState(goal.state)})`
    : `${path} behind (${describeState(after!)})`;
  return { kind: "litter", path, words };
}

function varyingFolderFlaws(varyingFolder: VaryingFolder, changes: readonly [string, Change][]): Flaw[] {
  const added = changes.filter(([, { before, after }]) => !before && after?.type !== "folder");
  const altered = varyingFolder.altersFiles ? [] : changes.filter(([, { before }]) => before);
  const wrong = added.filter(([, { after }]) =>
    varyingFolder.contents ? !varyingFolder.contents.has(after!.content) : varyingFolder.isFilled && after!.size === 0
  );
  const flaws = [...altered, ...wrong].flatMap(([path, change]) => flawOf(path, change, undefined) ?? []);
  const tally = (usual: number): string =>
    `${count(added.length, "new file")} in ${varyingFolder.folder}/, where a clean run makes ${usual}`;
  if (added.length - wrong.length > varyingFolder.most) {
    const names = added.slice(0, 5).map(([path]) => path).join(", ");
    flaws.push({ kind: "litter", path: varyingFolder.folder, words: `${tally(varyingFolder.most)} (${names})` });
  }
  if (added.length < varyingFolder.fewest) {
    flaws.push({ kind: "unfinished", path: varyingFolder.folder, words: tally(varyingFolder.fewest) });
  }
  return flaws;
}

/** Holds what a run changed against the folder before it, and against what a clean run makes of that. */
export function findFlaws(changes: Changes, baseline: Baseline): Flaw[] {
  const byFolder = Map.groupBy(changes, ([path]) => baseline.varyingFolderOf(path));
  const untouched = [...baseline.goals].filter(([path, goal]) =>
    !changes.has(path) && !(goal.varies && goal.isRewrite)
  );
  const flaws: Flaw[] = [
    ...(byFolder.get(undefined) ?? []).flatMap(([path, change]) =>
      flawOf(path, change, baseline.goals.get(path)) ?? []
    ),
    ...untouched.map(([path, { state, isRewrite }]): Flaw => {
      const how = !state ? "in place" : isRewrite ? "unchanged" : "missing";
      return { kind: "unfinished", path, words: `${path} ${how}` };
    }),
    ...baseline.varyingFolders.flatMap((varyingFolder) =>
      varyingFolderFlaws(varyingFolder, byFolder.get(varyingFolder) ?? [])
    ),
  ];
  // A stray or lost folder stands for all that is in it.
  const whole = new Set(flaws.filter(({ kind }) => kind !== "unfinished").map(({ kind, path }) => `${kind}:${path}`));
  return flaws.filter(({ kind, path }) => dirname(path) === "." || !whole.has(`${kind}:${dirname(path)}`));
}

/**
 * The files that a run deleted, as a clean run does, although a file that it should make is not whole. Only the user
 * knows whether they were its source or just rubbish.
 */
export function deletedEarly(changes: Changes, baseline: Baseline): string[] {
  const gone = [...changes].filter(([path, { isGone }]) => {
    const goal = baseline.goals.get(path);
    return isGone && goal && !goal.state && !goal.isMoved;
  });
  const isResult = ({ path }: Flaw): boolean =>
    baseline.goals.get(path)?.state?.type === "file" || baseline.varyingFolders.some(({ folder }) => folder === path);
  return gone.length > 0 && findFlaws(changes, baseline).some(isResult) ? gone.map(([path]) => path) : [];
}
