// What a test has made outside the folders that it was given. The fence hears of a call before it runs, and never of
// its result. So it looks at the path once the caller has moved on.
import { readProcFile } from "../../process/linux/procfs.ts";
import { type BytePath, entryOf, identityOf } from "../system.ts";
import { isBelow, parentOf } from "./resolve.ts";

/** Something that a test made, or is about to. */
export interface Creation {
  path: BytePath;
  /** All below it is the test's too. Otherwise only what it created there is, since others may share the folder. */
  isWhole: boolean;
  /** What was there after the call. A later file of that name is somebody else's. */
  identity?: string;
}

interface Tree extends Creation {
  /** How many threads may still be in a call that creates it. */
  makers: number;
  /** Whether its being there proves nothing about those calls, as when several race for a lock. */
  isContested?: boolean;
  /** What was created below it, and whether that is whole. */
  parts: Map<BytePath, boolean>;
  /** Whether teardown removes it. */
  isListed: boolean;
}

/** Each one costs a look at /proc in every held call. */
const MOST_THREADS_CHECKED = 8;

/** Whether what is at a creation's path is still the test's. */
export function isStillThere({ path, identity }: Creation): boolean {
  return identity === undefined || identityOf(path) === identity;
}

/** It may also have been deleted this instant, by a call that was let go earlier. */
function isNotReplaced({ path, identity }: Creation): boolean {
  return identity === undefined || (identityOf(path) ?? identity) === identity;
}

function hasMovedOn(thread: number, trees: readonly Tree[]): boolean {
  const stat = readProcFile(`/proc/${thread}/stat`);
  if (!stat) return true;

  // On a network file system a thread also sleeps inside the call. The temporary folders are on none.
  const state = stat[stat.lastIndexOf(")") + 2];
  return state === "Z" || (state === "S" && trees.every(({ isListed }) => isListed));
}

/** The creations of one test. */
export class Creations {
  readonly #trees = new Map<BytePath, Tree>();
  /** By thread: what its last call set out to create. */
  readonly #unsettled = new Map<number, Tree[]>();
  /** The last answer of `wholeAbove`, which is the likeliest next one. */
  #recent?: Tree;

  /** `onListed` hears of each change to what teardown is to remove. */
  constructor(private readonly onListed?: (creation: Creation) => void) {}

  /** Whether the test made a path, or would by creating it in a folder that it made. */
  has(path: BytePath): boolean {
    const tree = this.#treeAround(path);
    if (!tree) return false;
    if (tree.isWhole || tree.path === path || tree.parts.has(path)) return true;

    for (let folder = parentOf(path); folder !== tree.path; folder = parentOf(folder)) {
      if (tree.parts.get(folder)) return true;
    }
    return entryOf(path) === undefined;
  }

  /** The creation that a path lies below, if that is whole. It is checked anew each time. */
  wholeAbove(path: BytePath): BytePath | undefined {
    let tree = this.#recent;
    if (!tree || !isBelow(path, tree.path) || !isNotReplaced(tree)) tree = this.#treeAround(path);
    if (!tree?.isWhole || tree.path === path) return undefined;

    this.#recent = tree;
    return tree.path;
  }

  /** Whether a path is a creation or lies in one, or once did. */
  mayHave(path: BytePath): boolean {
    for (let place = path; this.#trees.size > 0 && place.length > 1; place = parentOf(place)) {
      if (this.#trees.has(place)) return true;
    }
    return false;
  }

  /** Notes a path that a thread is about to create, or to move something onto. It lies in no other creation. */
  add(thread: number, path: BytePath, traits: Pick<Tree, "isWhole" | "isListed">): void {
    const known = this.#trees.get(path);
    const tree: Tree = known && isStillThere(known) ? known : { path, makers: 0, parts: new Map(), ...traits };
    tree.isContested = tree === known;
    tree.identity = undefined;
    tree.isWhole ||= traits.isWhole;
    tree.makers++;

    this.#recent = undefined;
    this.#trees.set(path, tree);
    this.#unsettled.set(thread, [...this.#unsettled.get(thread) ?? [], tree]);
    this.#list(tree);
  }

  /** Notes a path likewise, if it lies inside a creation. Tells whether it does. */
  addPart(path: BytePath, isWhole: boolean): boolean {
    const tree = this.#treeAround(parentOf(path));
    if (!tree || tree.isWhole) return tree !== undefined;

    const wasWhole = tree.parts.get(path);
    if (wasWhole || wasWhole === isWhole) return true;

    tree.parts.set(path, isWhole);
    if (tree.isListed) this.onListed?.({ path, isWhole });
    return true;
  }

  /** Call it when a thread makes a call. Its last one is then over, as are those of threads that have ended or sleep. */
  settle(caller: number): void {
    if (this.#unsettled.size === 0) return;

    const done = this.#unsettled.entries().take(MOST_THREADS_CHECKED)
      .filter(([thread, trees]) => thread !== caller && hasMovedOn(thread, trees))
      .map(([thread]) => thread);

    for (const thread of [caller, ...done]) {
      for (const tree of this.#unsettled.get(thread) ?? []) {
        if (--tree.makers === 0) this.#identify(tree);
      }
      this.#unsettled.delete(thread);
    }
  }

  /** Call it before a path is deleted or moved away, which frees its name for others. */
  settlePath(path: BytePath): void {
    const tree = this.#trees.get(path);
    if (tree && !tree.isContested && entryOf(path)) this.#identify(tree);
  }

  #identify(tree: Tree): void {
    if (tree.identity !== undefined) return;
    tree.identity = identityOf(tree.path) ?? "none";
    this.#list(tree);
  }

  #list({ path, isWhole, identity, isListed }: Tree): void {
    if (isListed) this.onListed?.({ path, isWhole, identity });
  }

  #treeAround(path: BytePath): Tree | undefined {
    for (let place = path; this.#trees.size > 0 && place.length > 1; place = parentOf(place)) {
      const tree = this.#trees.get(place);
      if (tree && isNotReplaced(tree)) return tree;
    }
    return undefined;
  }
}
