import { dirname } from "node:path";
import { Chatter } from "./chatter.ts";
import type { Changes, Entry } from "./folder_state.ts";
import type { Trial } from "./trial.ts";

/** What a clean run leaves at a path that it changes. */
export interface Goal {
  /** Absent if it deletes the path. */
  entry?: Entry;
  /** It was there before, too. */
  isRewrite: boolean;
  /** Its content differs between clean runs. */
  varies: boolean;
  /** No clean run left it empty. */
  isFilled: boolean;
  /** Every clean run deletes it, but keeps its data under another name. */
  isMoved: boolean;
}

/** A folder in which the names of changed files differ between clean runs, so that they cannot be paired by name. */
export interface Zone {
  folder: string;
  /** How many such files a clean run adds. */
  fewest: number;
  most: number;
  /** What they hold, if that is the same in every clean run. */
  contents?: ReadonlySet<string>;
  /** No clean run added an empty one. */
  isFilled: boolean;
  /** Clean runs also change or delete such files. */
  altersFiles: boolean;
}

function isBelow(path: string, folder: string): boolean {
  return folder === "." || path.startsWith(`${folder}/`);
}

/** Nearest first, down to `.`. */
function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === "." ? [folder] : [folder, ...foldersAbove(folder)];
}

/** A zone is the deepest folder that a varying path shares with those of another run. */
function findZones(runs: readonly Changes[], steady: ReadonlyMap<string, Goal>): Zone[] {
  const varying = runs.map((changes) => [...changes].filter(([path]) => !steady.has(path)));
  const paths = varying.map((changes) => changes.map(([path]) => path));
  const folders = new Set(paths.flatMap((own) => {
    const known = new Set(own);
    const others = new Set(paths.flat().filter((path) => !known.has(path)).flatMap(foldersAbove));
    return own.map((path) => foldersAbove(path).find((folder) => others.size === 0 || others.has(folder))!);
  }));
  return [...folders].filter((folder) => ![...folders].some((outer) => outer !== folder && isBelow(folder, outer)))
    .map((folder) => {
      const inside = varying.map((changes) => changes.filter(([path]) => isBelow(path, folder)).map(([, c]) => c));
      const added = inside.map((changes) => changes.filter(({ before, after }) => !before && after?.type !== "folder"));
      const contents = added.map((changes) => new Set(changes.map(({ after }) => after!.content)));
      const isSteady = contents.every((own) => own.size > 0 && own.symmetricDifference(contents[0]).size === 0);
      return {
        folder,
        contents: isSteady ? contents[0] : undefined,
        fewest: Math.min(...added.map(({ length }) => length)),
        most: Math.max(...added.map(({ length }) => length)),
        isFilled: added.flat().every(({ after }) => after!.size > 0),
        altersFiles: inside.flat().some(({ before }) => before),
      };
    });
}

/** The right result, as far as some clean runs agree on it. */
export class Baseline {
  readonly goals: ReadonlyMap<string, Goal>;
  readonly zones: readonly Zone[];
  readonly stdout: { text: string; varies: boolean; isFilled: boolean };
  readonly printsStackTrace: boolean;
  readonly chatter: Chatter;
  /** What every clean run found and left alone. */
  readonly #bystanders: ReadonlySet<string>;

  constructor(runs: readonly Trial[]) {
    const changes: Changes[] = runs.map((run) => new Map(run.changes));
    const goals = new Map<string, Goal>();
    for (const path of new Set(changes.flatMap((run) => [...run.keys()]))) {
      const own = changes.flatMap((run) => run.get(path) ?? []);
      // A file that only some runs rewrote, such as one that holds the time, still has a steady name.
      if (own.length < runs.length && !own.every(({ before, after }) => before && after)) continue;
      goals.set(path, {
        entry: own[0].after,
        isRewrite: own[0].before !== undefined,
        varies: own.length < runs.length || own.some(({ after }) => after?.content !== own[0].after?.content),
        isFilled: own.every(({ after }) => (after?.size ?? 0) > 0),
        isMoved: own.every(({ before, after, isGone }) => before?.size && !after && !isGone),
      });
    }
    this.goals = goals;
    this.zones = findZones(changes, goals);
    const text = runs[0].stdout;
    this.stdout = { text, varies: runs.some((run) => run.stdout !== text), isFilled: runs.every((run) => run.stdout) };
    this.printsStackTrace = runs.some((run) => run.stackTrace);
    this.chatter = new Chatter(runs);
    this.#bystanders = runs.map(({ untouched }) => new Set(untouched)).reduce((all, own) => all.intersection(own));
  }

  /** The zone that a path without a goal lies in. */
  zoneOf(path: string): Zone | undefined {
    if (this.goals.has(path) || this.#bystanders.has(path)) return undefined;
    return this.zones.find(({ folder }) => isBelow(path, folder));
  }

  /** What could be checked only loosely, for the report. */
  get caveats(): string[] {
    const files = [...this.goals].filter(([, goal]) => goal.varies).map(([path]) => path);
    const loose = [...this.stdout.varies ? ["stdout"] : [], ...files];
    const names = loose.slice(0, 8).join(", ") + (loose.length > 8 ? ` and ${loose.length - 8} more` : "");
    return [
      ...loose.length > 0
        ? [`content differs between clean runs, so it was checked only for being there and not empty: ${names}`]
        : [],
      ...this.zones.map(({ folder, contents }) =>
        `names in ${folder}/ differ between clean runs, so those files were ${
          contents ? "matched by content" : "only counted"
        }`
      ),
    ];
  }
}
