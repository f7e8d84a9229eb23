// Being told when files change.
import { dirname, join } from "node:path";
import { reasonOf, Refusal } from "../../base/errors.ts";
import { attempt, entriesOf, entryAt } from "../../base/files.ts";

/** When a path last changed. For one that is gone, its folder tells. */
export function changedAt(path: string): number {
  const info = attempt(() => entryAt(path));
  if (!info?.ctime) return path === "/" ? Date.now() : changedAt(dirname(path));

  // Deno gives ctime in whole seconds. mtime is exact, but a program can set it, and a move leaves it as it was.
  const [changed, modified] = [info.ctime.getTime(), info.mtime?.getTime() ?? 0];
  return modified >= changed && modified < changed + 1000 ? modified : changed;
}

/** Tells a folder from a later one of the same name. */
function identityOf(folder: string): string {
  const info = attempt(() => Deno.statSync(folder));
  return `${info?.ino} ${info?.birthtime?.getTime()}`;
}

/** Tells of changes in a set of folders that can grow. */
export class FolderWatch implements Disposable {
  /** The identity of each watched folder, by its path. */
  readonly #known = new Map<string, string>();
  readonly #watchers: Deno.FsWatcher[] = [];
  readonly #listeners: Promise<void>[] = [];
  /** Whether a watched folder has been moved or removed, which ends its watch. */
  #hasLostFolder = false;
  #hasMissedNews = false;

  /** The system drops its news when too much comes at once. Then all that changed after `since()` is told of. */
  constructor(private readonly onChange: (path: string) => void, private readonly since: () => number) {}

  /**
   * Ends all watches if one has lost its folder, and tells whether it did. `add` must then follow. Deno will not watch
   * a path again until every watcher that names it has come to its end.
   */
  async dropIfStale(): Promise<boolean> {
    const isStale = this.#hasLostFolder || this.#known.entries().some(([path, was]) => identityOf(path) !== was);
    if (!isStale) return false;

    this[Symbol.dispose]();
    await Promise.all(this.#listeners.splice(0));
    this.#known.clear();
    this.#hasLostFolder = false;
    this.#hasMissedNews = true;
    return true;
  }

  /** Watches those of the folders that are not watched yet. */
  add(folders: readonly string[]): void {
    // A folder may vanish at any moment, and the others must not go unwatched for that.
    const fresh = (): string[] => folders.filter((one) => !this.#known.has(one) && attempt(() => entriesOf(one)));
    if (!this.#watch(fresh())) this.#watch(fresh());

    if (this.#hasMissedNews) folders.forEach((folder) => this.#rescan(folder));
    this.#hasMissedNews = false;
  }

  /** False if one of the folders is gone. The others are then left for the next try. */
  #watch(fresh: string[]): boolean {
    if (fresh.length === 0) return true;

    const identities = fresh.map(identityOf);
    try {
      const watcher = Deno.watchFs(fresh, { recursive: false });
      this.#watchers.push(watcher);
      this.#listeners.push(this.#listen(watcher));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return false;
      throw new Refusal(
        `cannot watch the repo's folders: ${reasonOf(error)}`,
        "have git ignore the large ones, or raise the sysctl fs.inotify.max_user_watches",
      );
    }
    fresh.forEach((folder, index) => this.#known.set(folder, identities[index]));
    return true;
  }

  async #listen(watcher: Deno.FsWatcher): Promise<void> {
    for await (const { kind, flag, paths } of watcher) {
      if (kind === "remove" || kind === "rename") this.#hasLostFolder ||= paths.some((path) => this.#known.has(path));
      if (flag === "rescan") paths.forEach((folder) => this.#rescan(folder));
      else if (kind !== "access") paths.forEach((path) => this.onChange(path));
    }
  }

  #rescan(folder: string): void {
    const since = this.since();
    const files = (attempt(() => entriesOf(folder)) ?? []).filter(({ isDirectory }) => !isDirectory);
    // The folder stands for what was deleted from it.
    for (const path of [...files.map(({ name }) => join(folder, name)), folder]) {
      if (changedAt(path) >= since) this.onChange(path);
    }
  }

  [Symbol.dispose](): void {
    for (const watcher of this.#watchers.splice(0)) attempt(() => watcher.close());
  }
}
