import { basename, extname, normalize } from "node:path";
import type { EntryState } from "../../../isolation/folder_state.ts";
import { areaOf } from "../../areas.ts";
import { isOnPath } from "../../points.ts";
import type { SweptRun } from "../../swept_run.ts";
import { isCacheName, isLogName, isPlaceholder } from "./spare_names.ts";

function folderAtTop(path: string): string {
  const depth = areaOf(path) === "." ? 1 : 2;
  const parts = path.split("/");
  return parts.slice(0, Math.min(depth, parts.length - 1)).map((part) => `${part}/`).join("");
}

/** What clean runs tell about each path, apart from its right content. */
export class PathFacts {
  /** For each path, what is done to it and by whom. */
  readonly #treatments = new Map<string, Set<string>>();
  readonly #read = new Set<string>();
  readonly #deleted = new Set<string>();
  /** The names that every clean run has or uses. */
  readonly #steady: ReadonlySet<string>;
  /** The top folders below which clean runs use other names too. */
  readonly #unsteadyFolders: ReadonlySet<string>;
  readonly #committed: ReadonlySet<string>;
  readonly #arguments: ReadonlySet<string>;
  /** What was there before the run. */
  readonly #old: ReadonlySet<string>;

  constructor(runs: readonly SweptRun[], private readonly isGoal: (path: string) => boolean) {
    const calls = runs.map(({ trace }) => trace.kinds.filter(({ operation }) => isOnPath(operation)));
    const used = calls.map((kinds) => new Set(kinds.map(({ subject }) => subject)));
    this.#steady = used.map((own, index) => own.union(new Set(runs[index].untouched)))
      .reduce((all, own) => all.intersection(own));

    const unsteady = used.flatMap((own) => [...own]).filter((path) => !this.#isSteady(path));
    this.#unsteadyFolders = new Set(unsteady.map(folderAtTop));

    for (const { operation, subject, caller = "" } of calls.flat()) {
      if (operation === "open" || operation === "read") {
        this.#read.add(subject);
        continue;
      }
      if (operation === "delete") this.#deleted.add(subject);
      const name = this.stableName(subject);
      this.#treatments.set(name, (this.#treatments.get(name) ?? new Set<string>()).add(`${operation} ${caller}`));
    }

    const [{ untouched, changes, committed }] = runs;
    this.#committed = new Set(committed);
    this.#old = new Set([...untouched, ...changes.filter(([, { before }]) => before).map(([path]) => path)]);
    this.#arguments = new Set(runs[0].argv.slice(1).map((word) => normalize(word.replace(/^--[\w-]+=/, ""))));
  }

  #isSteady(path: string): boolean {
    return this.#steady.has(path) || this.isGoal(path);
  }

  /** A name for a path that is the same in every run: `.git/~` for `.git/objects/4f/tmp_obj_x8Gk2a`. */
  stableName(path: string): string {
    if (this.#isSteady(path)) return path;
    const top = folderAtTop(path);
    // A name that only a failure brings about may still hold a pid or the time.
    return this.#unsteadyFolders.has(top) ? `${top}~` : path.replace(/\d{3,}/g, "~");
  }

  /** The same for paths that the same code handles, such as all the files that a formatter rewrites. */
  treatmentOf(path: string): string {
    // Whatever befalls the files of a cache, there is one thing to say about it.
    if (this.isCache(path)) return `cache:${folderAtTop(path) || path}`;

    const name = this.stableName(path);
    const treatment = this.#treatments.get(name);
    return `${areaOf(path)}:${treatment ? [...treatment].sort() : extname(name) || basename(name)}`;
  }

  /** Whether a clean run reads the file that was there. */
  isInput(path: string): boolean {
    return this.#read.has(path);
  }

  /** Whether a clean run deletes a file of this name at some time. */
  isDeleted(path: string): boolean {
    return this.#deleted.has(path);
  }

  /** Whether git alone changes a file, and has its old content in a commit. */
  isCommitted(path: string): boolean {
    return this.#committed.has(path);
  }

  /** Whether a path is a cache, going by its name. What the command line names never is. */
  isCache(path: string): boolean {
    return isCacheName(path, this.#old.has(path)) && !this.#arguments.has(path);
  }

  /** Likewise for a log. */
  isLog(path: string): boolean {
    return isLogName(path) && !this.#arguments.has(path);
  }

  /** Likewise for something empty that is only there for later. */
  isPlaceholder(path: string, state: EntryState): boolean {
    return isPlaceholder(path, state) && !this.#arguments.has(path);
  }
}
