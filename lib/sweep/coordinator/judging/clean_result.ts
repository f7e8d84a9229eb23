import { dirname } from "node:path";
import { areaOf, AREAS } from "../../areas.ts";
import type { Changes, RecoveryStep, SweptRun } from "../../swept_run.ts";
import { Batches } from "./batches.ts";
import { findGoals, type Goal, leastSizeOf } from "./goals.ts";
import { PathFacts } from "./path_facts.ts";
import { Saves } from "./saves.ts";
import { UsualOutput } from "./usual_output.ts";

/** A folder in which the names of changed files differ between clean runs, so that they cannot be paired by name. */
export interface VaryingFolder {
  folder: string;
  /** How many such files a clean run adds. */
  fewest: number;
  most: number;
  /** What they hold, if that is the same in every clean run. */
  contents?: ReadonlySet<string>;
  /** One that is smaller than this has been cut short. */
  leastSize: number;
  /** Clean runs also change or delete such files. */
  altersFiles: boolean;
}

/** What faulted runs are held against. */
export interface Standard {
  clean: CleanResult;
  /** What the command does when it follows a clean run, once that has been needed. */
  secondRun?: RecoveryStep;
}

/** A folder named after the start of a hash, as in `.git/objects/4f`. Clean runs may agree on one by chance. */
const BUCKET = /\/[0-9a-f]{2}$/;

function isBelow(path: string, folder: string): boolean {
  return folder === "." ? areaOf(path) === "." : path.startsWith(`${folder}/`);
}

function someOf(names: readonly string[]): string {
  return names.slice(0, 8).join(", ") + (names.length > 8 ? ` and ${names.length - 8} more` : "");
}

/** Nearest first, down to the watched folder itself. */
function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return Object.hasOwn(AREAS, folder) ? [folder] : [folder, ...foldersAbove(folder)];
}

/** For each varying path, finds the deepest folder that it shares with the varying paths of another run. */
function findVaryingFolders(runs: readonly Changes[], steady: ReadonlyMap<string, Goal>): VaryingFolder[] {
  const varying = runs.map((changes) => [...changes].filter(([path]) => !steady.has(path)));
  const paths = varying.map((changes) => changes.map(([path]) => path));
  const folders = new Set(paths.flatMap((own) => {
    const known = new Set(own);
    const others = new Set(paths.flat().filter((path) => !known.has(path)).flatMap(foldersAbove));
    return own.map((path) => foldersAbove(path).find((folder) => others.has(folder)) ?? dirname(path))
      .map((folder) => folder.replace(BUCKET, ""));
  }));
  return [...folders].filter((folder) =>
    ![...folders].some((outer) => outer !== folder && isBelow(`${folder}/`, outer))
  )
    .map((folder) => {
      const inside = varying.map((changes) => changes.filter(([path]) => isBelow(path, folder)).map(([, c]) => c));
      const added = inside.map((changes) => changes.filter(({ before, after }) => !before && after?.type !== "folder"));
      const contents = added.map((changes) => new Set(changes.map(({ after }) => after!.content)));
      const isSteady = contents.every((own) => own.size > 0 && own.symmetricDifference(contents[0]).size === 0);
      const smallest = added.filter(({ length }) => length > 0)
        .map((changes) => changes.reduce((least, { after }) => Math.min(least, after!.size), Infinity));
      return {
        folder,
        contents: isSteady ? contents[0] : undefined,
        fewest: Math.min(...added.map(({ length }) => length)),
        most: Math.max(...added.map(({ length }) => length)),
        leastSize: leastSizeOf(smallest),
        altersFiles: inside.flat().some(({ before }) => before),
      };
    });
}

/** The right result, as far as some clean runs agree on it. */
export class CleanResult {
  readonly goals: ReadonlyMap<string, Goal>;
  readonly varyingFolders: readonly VaryingFolder[];
  readonly stdout: { text: string; varies: boolean; leastSize: number };
  readonly paths: PathFacts;
  readonly saves: Saves;
  readonly batches: Batches;
  readonly printsStackTrace: boolean;
  readonly usualOutput: UsualOutput;
  /** A clean run gives up a log that it has read, and writes only logs. So those are its result. */
  readonly #mergesLogs: boolean = false;
  /** What every clean run found and left alone. */
  readonly #alwaysUntouched: ReadonlySet<string>;

  constructor(runs: readonly SweptRun[]) {
    const changes: Changes[] = runs.map((run) => new Map(run.changes));
    const goals = findGoals(changes);
    this.goals = goals;
    this.varyingFolders = findVaryingFolders(changes, goals);
    const varying = new Set(this.varyingFolders.map(({ folder }) => folder));
    for (const [path, { state }] of goals) {
      if (state?.type === "folder" && BUCKET.test(path) && varying.has(dirname(path))) goals.delete(path);
    }

    const text = runs[0].stdout;
    const leastSize = leastSizeOf(runs.map(({ stdout }) => stdout.length));
    this.stdout = { text, varies: runs.some((run) => run.stdout !== text), leastSize };
    this.paths = new PathFacts(runs, (path) => goals.has(path));
    this.saves = new Saves(runs);
    const changed = [...goals.keys()];
    const hasResult = this.varyingFolders.some(({ most }) => most > 0) || changed.some((path) => this.isResult(path));
    this.#mergesLogs = !hasResult &&
      changed.some((path) => this.paths.isLog(path) && this.paths.isInput(path) && this.isSource(path));
    this.batches = new Batches(runs[0].trace, {
      isSource: (path) => this.isSource(path),
      isResult: (path) => this.isResult(path),
      isEmptied: (path) => goals.get(path)?.isEmptied ?? false,
    });
    this.printsStackTrace = runs.some((run) => run.stackTrace);
    this.usualOutput = new UsualOutput(runs);
    this.#alwaysUntouched = runs.map(({ untouched }) => new Set(untouched)).reduce((all, own) => all.intersection(own));
  }

  /** Whether a clean run deletes a file for good; or reads it, and then empties it or deletes it for another. */
  isSource(path: string): boolean {
    if (this.paths.isCommitted(path)) return false;
    const goal = this.goals.get(path);
    if (!goal?.state) return goal !== undefined;
    const isGivenUp = goal.isEmptied || (goal.isDisplaced && this.paths.isDeleted(path));
    return isGivenUp && !goal.isBackedUp && this.paths.isInput(path);
  }

  /** Whether a clean run leaves a file with content that it may have made of its sources. */
  isResult(path: string): boolean {
    const isFile = this.goals.get(path)?.state?.type === "file";
    if (!isFile || this.isSource(path) || this.paths.isCache(path)) return false;
    return this.#mergesLogs || !this.paths.isLog(path);
  }

  /** Whether a run left a result of the right size with other bytes, as it does if it writes things in a random order. */
  mayBeShuffledIn({ changes, stdout }: SweptRun): boolean {
    const usual = this.stdout;
    if (!usual.varies && stdout !== usual.text && stdout.length === usual.text.length) return true;

    return changes.some(([path, { before, after }]) => {
      const { state, varies } = this.goals.get(path) ?? {};
      if (varies || state?.type !== "file" || after?.size !== state.size) return false;
      return after.content !== state.content && after.content !== before?.content;
    });
  }

  /** The varying folder that a path without a goal lies in. */
  varyingFolderOf(path: string): VaryingFolder | undefined {
    if (this.goals.has(path) || this.#alwaysUntouched.has(path)) return undefined;
    return this.varyingFolders.find(({ folder }) => isBelow(path, folder));
  }

  /** What could be checked only loosely, for the report. */
  get caveats(): string[] {
    const files = [...this.goals].filter(([, goal]) => goal.varies).map(([path]) => path);
    const loose = [...this.stdout.varies ? ["stdout"] : [], ...files];
    const bySize = this.saves.varyingPaths.filter((path) => this.goals.get(path)?.varies === false);

    const caveats = this.varyingFolders.map(({ folder, contents }) => {
      const how = contents ? "matched by content" : "only counted";
      return `names in ${folder}/ differ between clean runs, so those files were ${how}`;
    });
    if (loose.length > 0) {
      const how = "checked only for being there and not far shorter";
      caveats.unshift(`content differs between clean runs, so it was ${how}: ${someOf(loose)}`);
    }
    if (bySize.length > 0) {
      caveats.push(`an earlier save differs between clean runs, so it was known by its size alone: ${someOf(bySize)}`);
    }
    return caveats;
  }
}
