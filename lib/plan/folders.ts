import { attempt, entriesOf, entryAt, removeTree } from "../base/files.ts";

const PART_MODES: Readonly<Record<string, number>> = { scratch: 0o755, home: 0o755, tmp: 0o700 };

/** A change this soon after the last one, in milliseconds, may not show in a file time. Deno's ctime is in seconds. */
const TIME_GRAIN_MS = { fine: 50, wholeSeconds: 2500 };

/** What tells a folder from any other, and from itself after a change. */
interface Mark {
  identity: string;
  changedAt: number;
}

/** Every change moves a folder's ctime. Its mtime moves with its entries, but not with a rename. */
function markOf(path: string, time: "ctime" | "mtime"): Mark | undefined {
  const info = entryAt(path);
  return info && {
    identity: `${info.dev} ${info.ino} ${info.mode} ${info.uid} ${info.gid}`,
    changedAt: info[time]?.getTime() ?? NaN,
  };
}

/**
 * Gives the tests of one lane their scratch, home and temporary folders.
 * Making and removing folders can cost more than a short command, so those that a test never touched are moved on to
 * the next one's path. Anything else is removed.
 */
export class TestFolders {
  readonly #spare: string;
  #hasSpare = false;
  #handedOut?: string;
  #handedOutAt = 0;
  #top?: Mark;
  /** The parts that exist, each as it was when it was made. */
  readonly #parts = new Map<string, Mark | undefined>();

  constructor(laneDir: string) {
    this.#spare = `${laneDir}/spare`;
  }

  /** Makes a test's folder, at a new path. */
  create(folder: string): void {
    if (!this.#hasSpare || !attempt(() => (Deno.renameSync(this.#spare, folder), true))) {
      this.#parts.clear();
      Deno.mkdirSync(folder, { mode: 0o700, recursive: true });
    }
    this.#hasSpare = false;
    this.#handedOut = folder;
    this.#handedOutAt = Date.now();
    const missing = Object.keys(PART_MODES).filter((part) => !this.#parts.has(part));
    for (const part of missing) {
      Deno.mkdirSync(`${folder}/${part}`, { mode: PART_MODES[part], recursive: true });
      this.#parts.set(part, markOf(`${folder}/${part}`, "ctime"));
    }
    if (missing.length > 0) this.#top = markOf(folder, "mtime");
  }

  /** Completes the folder of a test whose lane was lost. Nothing is known of what it holds, so it is never moved on. */
  inherit(folder: string): void {
    Deno.mkdirSync(folder, { mode: 0o700, recursive: true });
    for (const [part, mode] of Object.entries(PART_MODES)) {
      Deno.mkdirSync(`${folder}/${part}`, { mode, recursive: true });
    }
  }

  /** Removes a test's folder, whatever was left there. Nothing of the test may still be running. */
  remove(folder: string): void {
    if (folder !== this.#handedOut) return removeTree(folder);
    this.#hasSpare = attempt(() => this.#setAside(folder)) ?? false;
    if (!this.#hasSpare) removeTree(folder);
  }

  /** Whether a folder is as it was marked. Its entries are counted only while its time could not show a change. */
  #isUntouched(path: string, time: "ctime" | "mtime", mark: Mark | undefined, entries: number): boolean {
    const current = markOf(path, time);
    if (!mark || current?.identity !== mark.identity || current.changedAt !== mark.changedAt) return false;
    const grain = mark.changedAt % 1000 === 0 ? TIME_GRAIN_MS.wholeSeconds : TIME_GRAIN_MS.fine;
    return this.#handedOutAt - mark.changedAt > grain || entriesOf(path).length === entries;
  }

  #setAside(folder: string): boolean {
    if (!this.#isUntouched(folder, "mtime", this.#top, this.#parts.size)) return false;
    for (const [part, mark] of this.#parts) {
      const path = `${folder}/${part}`;
      if (this.#isUntouched(path, "ctime", mark, 0)) continue;
      // Gone, so it was renamed, and something else has its place in the count.
      if (!entryAt(path)) return false;
      removeTree(path);
      this.#parts.delete(part);
    }
    Deno.renameSync(folder, this.#spare);
    return true;
  }
}
