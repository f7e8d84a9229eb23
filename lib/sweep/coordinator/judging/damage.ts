import { dirname } from "node:path";
import { count } from "../../../base/text.ts";
import type { EntryState } from "../../../isolation/folder_state.ts";
import type { Changes, PathChange } from "../../swept_run.ts";
import type { CleanResult, VaryingFolder } from "./clean_result.ts";
import type { Goal } from "./goals.ts";
import { mayStopAtAnySave } from "./spare_names.ts";

/** One way in which the watched folders are not as a clean run leaves them. */
export interface Flaw {
  /** `unfinished` is no harm by itself: the path is as it was before, or as a clean run has it on its way. */
  kind: "data_loss" | "litter" | "unfinished";
  path: string;
  /** Goes after "left". */
  words: string;
  /** For `litter`: it is no part of the result, whole or half made. */
  isStray?: boolean;
  /** For `data_loss`: where the old content still is. */
  keptIn?: string;
  /** The file is right, and its mode gives nothing away. */
  isSlight?: boolean;
  /** Its content varies, so only its size shows that it was never updated. */
  isBySize?: boolean;
}

/** What is at a path, as in "4 bytes". */
export function describeState({ type, size }: EntryState): string {
  return type === "file" ? (size === 0 ? "empty" : count(size, "byte")) : `a ${type}`;
}

/** Whether a path holds what a clean run leaves there, as far as that can be told. */
export function meetsGoal(state: EntryState | undefined, goal: Goal): boolean {
  if (!goal.varies || !state || !goal.state) return state?.content === goal.state?.content;
  return state.type === goal.state.type && state.size >= goal.leastSize;
}

function lossOf(path: string, { before, after, keptIn }: PathChange): Flaw {
  const was = `was ${describeState(before!)}`;
  if (keptIn === path) return { kind: "data_loss", path, keptIn, words: `${path} half appended to (${was})` };

  let state = "deleted";
  if (after) state = after.size === 0 ? describeState(after) : `with ${describeState(after)} of wrong content`;
  return { kind: "data_loss", path, keptIn, words: `${path} ${state} (${was}${keptIn ? `, now in ${keptIn}` : ""})` };
}

function describeWrong(state: EntryState, right: EntryState): string {
  if (state.type === "link" && right.type === "link") return "as a link to the wrong target";

  const [own, usual] = [state, right].map(describeState);
  if (own === usual) return `with the right size (${own}) but the wrong bytes`;
  return `${state.size < right.size ? "half made" : "with wrong content"} (${own}; a clean run makes ${usual})`;
}

function litterOf(path: string, state: EntryState, goal: Goal | undefined): Flaw {
  if (!goal?.state) return { kind: "litter", path, isStray: true, words: `${path} behind (${describeState(state)})` };
  return { kind: "litter", path, words: `${path} ${describeWrong(state, goal.state)}` };
}

function wrongMode(path: string, mode: number, right: number): Flaw {
  // Others may have lost rights, and the owner may have gained that to write, which is the owner's to take anyway.
  const isSlight = (mode & ~right & ~0o200) === 0 && (right & ~mode & ~0o077) === 0;
  return {
    kind: "unfinished",
    path,
    isSlight,
    words: `${path} with mode ${mode.toString(8)}, not ${right.toString(8)}`,
  };
}

function flawOf(path: string, change: PathChange, clean: CleanResult): Flaw | undefined {
  const { before, after, isGone } = change;
  const goal = clean.goals.get(path);
  if (isGone && !after && goal?.isMoved && !clean.paths.isCommitted(path)) {
    return { kind: "data_loss", path, words: `${path} deleted, not moved (was ${describeState(before!)})` };
  }

  const isOld = after?.content === before?.content;
  if (goal ? meetsGoal(after, goal) : isOld) {
    const mode = (goal?.state ?? before)?.mode;
    return after && mode !== undefined && after.mode !== mode ? wrongMode(path, after.mode, mode) : undefined;
  }
  if (isOld) return { kind: "unfinished", path, words: `${path} unchanged` };

  // A file that a clean run puts back as it was has only been borrowed, and a run that stops there has lost it.
  if (after && (goal?.state || mayStopAtAnySave(path)) && clean.saves.has(path, after)) {
    return { kind: "unfinished", path, words: `${path} as it was at an earlier save` };
  }
  if (!before) return litterOf(path, after!, goal);
  return lossOf(path, clean.paths.isCommitted(path) ? { ...change, keptIn: change.keptIn ?? "a commit" } : change);
}

function varyingFolderFlaws(
  varying: VaryingFolder,
  changes: readonly [string, PathChange][],
  clean: CleanResult,
): Flaw[] {
  const { folder, contents, leastSize, fewest, most } = varying;
  const added = changes.filter(([, { before, after }]) => !before && after?.type !== "folder");
  const wrong = added.filter(([, { after }]) => contents ? !contents.has(after!.content) : after!.size < leastSize);
  const whole = added.length - wrong.length;

  const altered = varying.altersFiles ? [] : changes.filter(([, { before }]) => before);
  const flaws = altered.flatMap(([path, change]) => flawOf(path, change, clean) ?? []);
  // With too few whole ones, these are what became of the others.
  for (const [path, { after }] of wrong) flaws.push({ ...litterOf(path, after!, undefined), isStray: whole >= fewest });

  const tally = (usual: number): string =>
    `${count(added.length, "new file")} in ${folder}/, where a clean run makes ${usual}`;
  if (whole > most) {
    const names = added.slice(0, 5).map(([path]) => path).join(", ");
    flaws.push({
      kind: "litter",
      path: `${folder}/~`.replace(/^\.\//, ""),
      isStray: true,
      words: `${tally(most)} (${names})`,
    });
  }
  if (added.length < fewest) {
    flaws.push({ kind: "unfinished", path: `${folder}/~`.replace(/^\.\//, ""), words: tally(fewest) });
  }
  return flaws;
}

function untouchedFlaws(changes: Changes, clean: CleanResult): Flaw[] {
  return [...clean.goals]
    .filter(([path, { varies, isRewrite, isResized }]) => !changes.has(path) && (!varies || !isRewrite || isResized))
    .map(([path, { state, varies, isRewrite }]) => {
      const how = !state ? "in place" : isRewrite ? "unchanged" : "missing";
      return { kind: "unfinished", path, isBySize: varies && isRewrite, words: `${path} ${how}` };
    });
}

/** Holds what a run changed against the folders before it, and against what a clean run makes of those. */
export function findFlaws(changes: Changes, clean: CleanResult): Flaw[] {
  const byFolder = Map.groupBy(changes, ([path]) => clean.varyingFolderOf(path));
  const flaws: Flaw[] = [
    ...(byFolder.get(undefined) ?? []).flatMap(([path, change]) => flawOf(path, change, clean) ?? []),
    ...untouchedFlaws(changes, clean),
    ...clean.varyingFolders.flatMap((varying) => varyingFolderFlaws(varying, byFolder.get(varying) ?? [], clean)),
  ];

  // A stray or lost folder stands for all that is in it, and a missing one is told by what is missing from it.
  const keys = new Set(flaws.map(({ kind, path }) => `${kind}:${path}`));
  const parents = new Set(flaws.map(({ path }) => dirname(path)));
  return flaws.filter(({ kind, path }) => {
    if (kind === "unfinished") return changes.has(path) || !parents.has(path);
    return ["~", "."].includes(dirname(path)) || !keys.has(`${kind}:${dirname(path)}`);
  });
}

/** Whether a flaw concerns more than a cache or a log. The past that a log held does count. */
export function matters({ kind, path, keptIn, isSlight }: Flaw, { paths }: CleanResult): boolean {
  if (isSlight || paths.isCache(path)) return false;
  return (kind === "data_loss" && keptIn === undefined) || !paths.isLog(path);
}
