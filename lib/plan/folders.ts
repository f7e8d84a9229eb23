import { attempt, entriesOf, entryAt, removeTree } from "../base/files.ts";

const PART_MODES: Readonly<Record<string, number>> = { scratch: 0o755, home: 0o755, tmp: 0o700 };

/** All that tells one empty folder from another. Any change to its attributes also moves its ctime. */
function fingerprintOf(path: string, withTime: boolean): string | undefined {
  const info = entryAt(path);
  return info && [info.dev, info.ino, info.mode, info.uid, info.gid, withTime && info.ctime?.getTime()].join();
}

/**
 * Gives the tests of one lane their scratch, home and temporary folders.
 * Making and removing folders can cost more than a short command, so those that a test never touched are moved on to
 * the next one's path. Anything else is removed.
 */
export class TestFolders {
  readonly #spare: string;
  #hasSpare = false;
  #top?: string;
  /** The parts that exist, each as it was when it was made. */
  readonly #parts = new Map<string, string | undefined>();

  constructor(laneDir: string) {
    this.#spare = `${laneDir}/spare`;
  }

  /** Makes a test's folder. */
  create(folder: string): void {
    if (!this.#hasSpare || !attempt(() => (Deno.renameSync(this.#spare, folder), true))) {
      this.#parts.clear();
      Deno.mkdirSync(folder, { mode: 0o700, recursive: true });
      this.#top = fingerprintOf(folder, false);
    }
    this.#hasSpare = false;
    for (const [part, mode] of Object.entries(PART_MODES)) {
      if (this.#parts.has(part)) continue;
      Deno.mkdirSync(`${folder}/${part}`, { mode, recursive: true });
      this.#parts.set(part, fingerprintOf(`${folder}/${part}`, true));
    }
  }

  /** Removes it, whatever the test left there. Nothing of the test may still be running. */
  remove(folder: string): void {
    this.#hasSpare = attempt(() => this.#setAside(folder)) ?? false;
    if (!this.#hasSpare) removeTree(folder);
  }

  #setAside(folder: string): boolean {
    if (this.#top === undefined || fingerprintOf(folder, false) !== this.#top) return false;
    const untouched = new Set<string>();
    for (const { name } of entriesOf(folder)) {
      const path = `${folder}/${name}`;
      // The clock is coarse, so a new entry need not show in the ctime.
      if (fingerprintOf(path, true) === this.#parts.get(name) && entriesOf(path).length === 0) untouched.add(name);
      else removeTree(path);
    }
    for (const part of this.#parts.keys()) if (!untouched.has(part)) this.#parts.delete(part);
    Deno.renameSync(folder, this.#spare);
    return true;
  }
}
