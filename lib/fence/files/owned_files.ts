import { isWithin } from "../../base/files.ts";
import type { Ownership } from "../settings.ts";
import { type BytePath, CLOCK_SLACK_MS, entryOf, toBytes } from "../system.ts";
import { type Creation, Creations } from "./creations.ts";
import { PathSet } from "./path_set.ts";
import { isBelow, parentOf, realPath } from "./resolve.ts";

/** What an open SQLite database has beside it, and what a lock leaves. Whoever comes last removes these. */
const PASSING_FILE = /(?:-wal|-shm|-journal|[._]lock(?:\.poll)?)$/;

/** Whether a folder holds a repository itself, as a bare one or a `.git` does. */
function isGitFolder(folder: BytePath): boolean {
  return ["HEAD", "objects", "refs"].every((name) => entryOf(`${folder}/${name}`));
}

/** The files that a test owns: those that it was given, and those that it creates where it may. */
export class OwnedFiles {
  readonly created: Creations;
  #given = new PathSet();
  #except = new PathSet();
  #caches = new PathSet();
  #createsBelow: BytePath[] = [];
  #createsIn?: BytePath[];
  #ownership!: Ownership;
  readonly #startedAt = Date.now();

  /** With `onTemporary`, what is created in one of `createsIn` will be removed. It hears of each change to that. */
  constructor(ownership: Ownership, private readonly onTemporary?: (creation: Creation) => void) {
    this.created = new Creations(onTemporary);
    this.update(ownership);
  }

  /** Takes new rules. What was created stays owned. */
  update(ownership: Ownership): void {
    this.#ownership = ownership;
    this.#given = new PathSet(ownership.paths);
    this.#except = new PathSet(ownership.except);
    this.#caches = new PathSet(ownership.caches);

    for (const entry of ownership.write) this.#given.addEntry(entry, ownership);
    this.#createsBelow = ownership.createsBelow.map((folder) => realPath(toBytes(folder)));
    this.#createsIn = undefined;
  }

  owns(path: BytePath): boolean {
    // Most calls are about what was created, and what was given may take globs to tell.
    return this.created.has(path) || this.#isGiven(path) || this.#caches.covers(path);
  }

  /** Whether anything at all may be done with one or two paths, and needs no note. Most calls end here. */
  isFreeToChange(path: BytePath, other?: BytePath): boolean {
    if (path === "" || other === "") return false;

    const whole = this.created.wholeAbove(path);
    const isFree = whole === undefined
      ? this.#isGiven(path) && !this.created.mayHave(path)
      : !this.#caches.covers(path);
    if (!isFree || other === undefined) return isFree;

    return whole !== undefined && isBelow(other, whole) ? !this.#caches.covers(other) : this.isFreeToChange(other);
  }

  /** Whether an owned path must stay all the same, because it was in a cache before the test. */
  mustKeep(path: BytePath): boolean {
    if (!this.#caches.covers(path) || this.#isGiven(path) || PASSING_FILE.test(path)) return false;

    const bornAt = entryOf(path)?.bornAt;
    return bornAt !== undefined && bornAt < this.#startedAt - CLOCK_SLACK_MS;
  }

  /** Whether the test may create a path that it does not own yet. */
  mayCreate(path: BytePath): boolean {
    // Teardown would take along what was given below it.
    if (this.#isTemporary(path)) return !(this.onTemporary && this.isOnTheWay(path));

    const top = this.#createsBelow.find((folder) => isWithin(path, folder));
    if (top === undefined || path.slice(top.length).split("/").includes(".git")) return false;

    // A new file in a repository or among its hooks changes what git does.
    for (let folder = parentOf(path); folder.length >= top.length && folder !== "/"; folder = parentOf(folder)) {
      if (isGitFolder(folder)) return false;
    }
    return !this.#ownership.hooks?.some((folder) => isWithin(path, toBytes(folder)));
  }

  /** Whether a folder is on the way to what the test was given. Making it brings no right to anything else in it. */
  isOnTheWay(folder: BytePath): boolean {
    return this.#given.needs(folder) || this.#caches.needs(folder);
  }

  /** Call it before a thread creates a path that it may. `isMoved` if something arrives there with all below it. */
  noteCreation(thread: number, path: BytePath, isMoved = false): void {
    if (this.created.addPart(path, isMoved) || this.#isGiven(path) || this.#caches.covers(path)) return;

    const isListed = this.onTemporary !== undefined && this.#isTemporary(path);
    this.created.add(thread, path, { isListed, isWhole: isMoved || !isListed });
  }

  #isGiven(path: BytePath): boolean {
    return this.#given.covers(path) && !this.#except.covers(path);
  }

  #isTemporary(path: BytePath): boolean {
    this.#createsIn ??= this.#ownership.createsIn.map((folder) => realPath(toBytes(folder)));
    return this.#createsIn.includes(parentOf(path));
  }
}
