import { basename, parse } from "node:path";
import type { EntryState } from "../../../isolation/folder_state.ts";
import type { Changes, PathChange } from "../../swept_run.ts";
import { isCacheName, isGitState } from "./spare_names.ts";

/** What a clean run leaves at a path that it changes. */
export interface Goal {
  /** Absent if it deletes the path. */
  state?: EntryState;
  /** It was there before, too. */
  isRewrite: boolean;
  /** Its content differs between clean runs. */
  varies: boolean;
  /** Content that varies has been cut short if it is smaller than this. */
  leastSize: number;
  /** Every clean run deletes it, but keeps its data under another name. */
  isMoved: boolean;
  /** Every clean run moves another file into its place, as when logs are rotated. */
  isDisplaced: boolean;
  /** Every clean run empties it. */
  isEmptied: boolean;
  /** Every clean run leaves it shorter than it was. */
  isShortened: boolean;
  /** Every clean run gives it new content, and keeps the old under another name. */
  isBackedUp: boolean;
  /** Every clean run makes it longer, or every one shorter, by more than sizes vary. */
  isResized: boolean;
}

/** Sizes that vary may fall short of the smallest that was seen by this share, or by this many bytes. */
const SLACK = { share: 0.25, bytes: 4 } as const;

/** The size below which something is far shorter than in any clean run. */
export function leastSizeOf(sizes: readonly number[]): number {
  const [smallest, largest] = [Math.min(...sizes), Math.max(...sizes)];
  if (sizes.length === 0 || smallest === 0) return 0;
  return Math.max(1, smallest - Math.max(smallest * SLACK.share, SLACK.bytes, 2 * (largest - smallest)));
}

function isResized(changes: readonly PathChange[]): boolean {
  const growths = changes.map(({ before, after }) => (after?.size ?? 0) - (before?.size ?? 0));
  const [least, most] = [Math.min(...growths), Math.max(...growths)];
  return Math.max(least, -most) > Math.max(SLACK.bytes, 2 * (most - least));
}

/** The paths that hold, after a run, what another path held before it. */
function targetsOfMoves(changes: Changes): Set<string> {
  return new Set([...changes].flatMap(([path, { keptIn }]) => keptIn === undefined || keptIn === path ? [] : [keptIn]));
}

/** Another file may come to hold the old bytes by chance, as git's refs do. A backup is named after its file. */
function isNamedAfter(copy: string, path: string): boolean {
  if (copy.startsWith(path)) return true;
  return basename(copy).includes(parse(path).name) && !isGitState(copy) && !isCacheName(copy, true);
}

/** The goal of each path that has a steady name, given what some clean runs changed. */
export function findGoals(runs: readonly Changes[]): Map<string, Goal> {
  const goals = new Map<string, Goal>();
  const targets = runs.map(targetsOfMoves);

  for (const path of new Set(runs.flatMap((run) => [...run.keys()]))) {
    const own = runs.flatMap((run) => run.get(path) ?? []);
    const isAlwaysChanged = own.length === runs.length;
    const isReplaced = own.every(({ before, after }) => before && after);
    // A file that only some runs rewrote, such as one that holds the time, still has a steady name.
    if (!isAlwaysChanged && !isReplaced) continue;

    const isDisplaced = isReplaced && targets.every((paths) => paths.has(path));
    const isEmptied = own.every(({ before, after }) => before?.size && after?.type === "file" && after.size === 0);
    const isBackup = (copy: string): boolean => copy !== path && (isDisplaced || isEmptied || isNamedAfter(copy, path));
    goals.set(path, {
      state: own[0].after,
      isRewrite: own[0].before !== undefined,
      varies: !isAlwaysChanged || own.some(({ after }) => after?.content !== own[0].after?.content),
      leastSize: leastSizeOf(own.map(({ after }) => after?.size ?? 0)),
      isMoved: own.every(({ before, after, isGone }) => before?.size && !after && !isGone),
      isDisplaced,
      isEmptied,
      isShortened: isReplaced && own.every(({ before, after }) => after!.size < before!.size),
      isBackedUp: isReplaced && own.every(({ keptIn }) => keptIn !== undefined && isBackup(keptIn)),
      isResized: isAlwaysChanged && isResized(own),
    });
  }
  return goals;
}
