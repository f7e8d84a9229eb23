import { isWithin } from "../../base/files.ts";
import type { Ownership } from "../settings.ts";
import { type BytePath, entryOf, toBytes } from "../system.ts";
import { PathSet } from "./path_set.ts";
import { parentOf, realPath } from "./resolve.ts";

/**
 * Something that a test made. Once the test has tried to remove it, it has an `identity`: the removal may have failed,
 * but another file of that name is somebody else's.
 */
export interface Creation {
  path: BytePath;
  identity?: string;
}

/** Whether what is at a creation's path is still the test's. */
export function isStillThere({ path, identity }: Creation): boolean {
  return identity === undefined || entryOf(path)?.identity === identity;
}

/** The files that a test owns: those that it was given, and those that it creates where it may. */
export class OwnedFiles {
  #given = new PathSet();
  #except = new PathSet();
  #createsBelow: BytePath[] = [];
  #createsIn?: BytePath[];
  #ownership!: Ownership;
  readonly #created = new Map<BytePath, Creation>();

  /** `onTemporary` hears of each change to what was created directly in one of `createsIn`. */
  constructor(ownership: Ownership, private readonly onTemporary?: (creation: Creation) => void) {
    this.update(ownership);
  }

  /** Takes new rules. What was created stays owned. */
  update(ownership: Ownership): void {
    this.#ownership = ownership;
    this.#given = new PathSet();
    this.#except = new PathSet();

    for (const path of ownership.paths) this.#given.addPath(path);
    for (const entry of ownership.write) this.#given.addEntry(entry, ownership);
    for (const path of ownership.except ?? []) this.#except.addPath(path);
    this.#createsBelow = ownership.createsBelow.map((folder) => realPath(toBytes(folder)));
    this.#createsIn = undefined;
  }

  owns(path: BytePath): boolean {
    return (this.#given.covers(path) && !this.#except.covers(path)) || this.wasCreated(path);
  }

  /** Whether the test made this path, or a folder above it, outside what it was given. */
  wasCreated(path: BytePath): boolean {
    for (let place = path; this.#created.size > 0 && place !== "/"; place = parentOf(place)) {
      const creation = this.#created.get(place);
      if (creation && isStillThere(creation)) return true;
    }
    return false;
  }

  /** Whether the test may create a path that it does not own yet. */
  mayCreate(path: BytePath): boolean {
    return this.#isTemporary(path) ||
      this.#createsBelow.some((folder) =>
        isWithin(path, folder) && !path.slice(folder.length).split("/").includes(".git")
      );
  }

  /** Whether a folder is on the way to what the test was given. Making it brings no right to anything else in it. */
  isOnTheWay(folder: BytePath): boolean {
    return this.#given.needs(folder);
  }

  /** Call it before a file is created at a path that is not owned yet. */
  noteCreation(path: BytePath): void {
    this.#note({ path });
  }

  /** Call it before an owned path is deleted or moved away. */
  noteRemoval(path: BytePath): void {
    if (this.#created.has(path)) this.#note({ path, identity: entryOf(path)?.identity ?? "gone" });
  }

  /** Call it before another file is moved onto an owned path. */
  noteReplacement(path: BytePath): void {
    if (this.#created.get(path)?.identity !== undefined) this.#note({ path });
  }

  #note(creation: Creation): void {
    if (this.#isTemporary(creation.path)) this.onTemporary?.(creation);
    this.#created.set(creation.path, creation);
  }

  #isTemporary(path: BytePath): boolean {
    this.#createsIn ??= this.#ownership.createsIn.map((folder) => realPath(toBytes(folder)));
    return this.#createsIn.includes(parentOf(path));
  }
}
