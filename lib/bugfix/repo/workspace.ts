import { join, relative } from "node:path";
import { entryAt, removeTree } from "../../base/files.ts";
import { stateDir } from "../../config/state_dir.ts";
import { BugFixError } from "../model/errors.ts";
import type { Git, Head, Repository } from "./git.ts";
import { Layout } from "./layout.ts";
import { watchForMoves } from "./moved_files.ts";
import { type FileStatus, openSnapshotStore, statusOf } from "./snapshot_store.ts";

/** Caches that tools leave behind even where nobody has told git to ignore them. */
export const CACHE =
  /(?:^|\/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|node_modules\/\.[\w-]+)\/|\.py[co]$|(?:^|\/)\.coverage$/;

const MAX_RESTORE_ROUNDS = 10;

/** A state of the repository that can be gone back to. `index` is a git tree, and `files` a snapshot. */
export interface Checkpoint {
  head: Head;
  index: string;
  files: string;
}

/**
 * Byte-exact snapshots of the work tree. Going back changes only paths that a snapshot holds, and ignored files are
 * never in one.
 *
 * It remembers what it last saw. After an outside command, call `look` or `restoreFiles` before anything else.
 */
export class Workspace {
  /** Paths kept out of snapshots (folders end in a slash). Remembered, since a fixer may rewrite the ignore rules. */
  readonly #excluded = new Set<string>();
  readonly #testOutput = new Set<string>();
  readonly #masked = new Set<string>();
  #layout!: Layout;
  /** The snapshot in the store's index, and how the files differ from it. */
  #tree = "";
  #status!: FileStatus;

  private constructor(readonly git: Repository, readonly store: Git) {}

  /** `tempDir` must last as long as the result is used. */
  static async open(git: Repository, repoRoot: string, tempDir: string): Promise<Workspace> {
    // Inside .git, the store outlasts both a SIGKILL and a fixer's `git clean -x`.
    const folder = join(git.gitDir, `badguys-snapshots${encodeURIComponent(repoRoot.slice(git.top.length))}`);
    const workspace = new Workspace(git, await openSnapshotStore(git, folder, join(tempDir, "index")));

    workspace.#excluded.add(`${relative(git.top, stateDir(repoRoot))}/`);
    await workspace.#start();
    return workspace;
  }

  async #start(): Promise<void> {
    // `ls-files -v` tags assume-unchanged files with a lower-case letter, and skip-worktree files with "S".
    const tracked = await this.git.list("ls-files", "-v");
    for (const line of tracked) if (/^[a-zS]/.test(line)) this.#masked.add(line.slice(2));

    // An index that is read from a tree has no sizes or times, so git reads every file anew.
    this.#tree = await this.git.indexTree();
    await this.store.run(["read-tree", this.#tree]);
    await this.look();

    for (const path of this.#status.untracked) if (CACHE.test(path)) this.#excluded.add(path);
    this.excludeIgnored();
    this.noteLayout();
  }

  /** Remembers the permissions and the empty folders, which no snapshot holds. */
  noteLayout(): void {
    this.#layout = new Layout(this.git.top, this.#excluded);
  }

  /** Puts those back, at some paths or everywhere, also where no file's content has changed. */
  restoreLayout(paths?: readonly string[]): void {
    this.#layout.restore(paths);
  }

  /** Deletes every snapshot. */
  discardSnapshots(): void {
    removeTree(this.store.env.GIT_DIR);
  }

  /** Takes in what has changed on disk. */
  async look(): Promise<void> {
    this.#status = await statusOf(this.store);
  }

  /** Whether a file is marked assume-unchanged or skip-worktree, and so may hold edits that are not for committing. */
  isMasked(path: string): boolean {
    return this.#masked.has(path);
  }

  /** Keeps all that is ignored now out of later snapshots. Returns what is new among that, less caches. */
  excludeIgnored(): string[] {
    const added = this.#status.ignored.filter((path) => !this.#isExcluded(path));
    for (const path of added) this.#excluded.add(path);
    return added.filter((path) => !CACHE.test(path));
  }

  #isExcluded(path: string): boolean {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return [path, ...folders].some((entry) => this.#excluded.has(entry));
  }

  get #untracked(): string[] {
    return this.#status.untracked.filter((path) => !this.#isExcluded(path));
  }

  /** The lines of `git status --short`, less caches. */
  async uncommitted(): Promise<string[]> {
    const lines = await this.git.list("status", "--porcelain", "--no-renames", "-uall", "--ignore-submodules=none");
    return lines.filter((line) => !(line.startsWith("??") && this.#isExcluded(line.slice(3))));
  }

  /** What has changed that a snapshot cannot hold: submodules, new repositories, and new names that are not UTF-8. */
  changesOutsideSnapshots(): string[] {
    const isMangled = (path: string): boolean => path.includes("\uFFFD") && !entryAt(join(this.git.top, path));
    return [...this.#status.submodules, ...this.#untracked.filter((path) => path.endsWith("/") || isMangled(path))];
  }

  /** Remembers the ignored files. The result moves back those that were renamed since, and names them. */
  watchIgnored(): () => Promise<string[]> {
    const moveBack = watchForMoves(this.git.top, [...this.#excluded].filter((path) => !CACHE.test(path)));

    return () =>
      moveBack(async () => {
        const { modified, untracked, ignored } = await statusOf(this.store);
        return [...modified, ...untracked, ...ignored];
      });
  }

  /** The ignored files and folders that were last seen. Folders end in a slash. */
  get ignored(): readonly string[] {
    return this.#status.ignored;
  }

  /** The files as they were last seen. */
  async snapshot(keeps: (newPath: string) => boolean = () => true): Promise<string> {
    const { modified, submodules, untracked } = this.#status;
    const added = new Set(this.#untracked.filter((path) => !path.endsWith("/") && keeps(path)));
    const hasChanges = modified.length + submodules.length > 0;
    if (!hasChanges && added.size === 0) return this.#tree;

    if (hasChanges) await this.store.run(["add", "--update"]);
    await this.store.stage([...added]);
    this.#status = { ...this.#status, modified: [], untracked: untracked.filter((path) => !added.has(path)) };
    return this.#tree = await this.store.run(["write-tree"]);
  }

  /**
   * Remembers the new files as made by the tests. A fixer that runs those makes them too, and they are not its fix.
   * Returns whether the tests changed anything else than the files that they made before.
   */
  noteTestOutput(): boolean {
    const known = this.#testOutput.size;
    for (const path of this.#untracked) this.#testOutput.add(path);
    return this.#testOutput.size > known || this.#status.modified.length > 0;
  }

  /** A snapshot without new caches, and without the files that the tests make. */
  snapshotOfFix(): Promise<string> {
    return this.snapshot((path) => !CACHE.test(path) && !this.#testOutput.has(path));
  }

  /** The paths that `git status` names. */
  async dirtyPaths(): Promise<Set<string>> {
    return new Set((await this.uncommitted()).map((line) => line.slice(3)));
  }

  /**
   * Undoes the changes that git does not see, such as a notebook's outputs lost to `git checkout`: no commit would
   * hold the old bytes. Call it right after a snapshot; it returns the new one.
   */
  async undoConversions(start: Checkpoint, dirtyAtStart: ReadonlySet<string>): Promise<string> {
    const seen = (await this.dirtyPaths()).union(dirtyAtStart);
    const changed = await this.store.list("diff-tree", "-r", "--name-only", "--diff-filter=M", start.files, this.#tree);
    const paths = changed.filter((path) => !seen.has(path));
    if (paths.length === 0) return this.#tree;

    const fromStdin = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    await this.store.run(["restore", `--source=${start.files}`, "--staged", "--worktree", ...fromStdin], paths);
    this.#layout.restore(paths);
    await this.#renewIndexAt(start, paths);
    return this.#tree = await this.store.run(["write-tree"]);
  }

  /** Makes `git status` say after a rollback what it said at the start. */
  async renewIndex(start: Checkpoint, dirtyAtStart: ReadonlySet<string>): Promise<void> {
    const modified = (await this.uncommitted()).filter((line) => line.startsWith(" M")).map((line) => line.slice(3));
    await this.#renewIndexAt(start, modified.filter((path) => !dirtyAtStart.has(path)));
  }

  /** Git takes a file for modified if its size is not the one that it last wrote, until the file is added again. */
  async #renewIndexAt(start: Checkpoint, paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;

    await this.git.stage(paths);
    await this.restoreGit(start);
  }

  /** The whole state. */
  async checkpoint(): Promise<Checkpoint> {
    this.excludeIgnored();
    return { head: await this.git.head(), index: await this.git.indexTree(), files: await this.snapshot() };
  }

  /** Undoes commits, a change of branch and staging, but keeps the files. Returns where HEAD was, if it had moved. */
  async restoreGit({ head, index }: Checkpoint): Promise<Head | undefined> {
    const moved = await this.git.restoreHead(head);
    if (await this.git.indexTree().catch(() => "") !== index) await this.git.run(["read-tree", "--reset", index]);
    return moved;
  }

  /** Writes the files in which a snapshot differs from the last one. Nothing is saved, so that one must be known. */
  async switchTo(tree: string): Promise<void> {
    const paths = await this.store.changedPaths(this.#tree, tree);
    await this.store.run(["read-tree", "--reset", "-u", tree]);
    this.#tree = tree;
    this.#layout.restore(paths);
  }

  /** Makes the files those of a snapshot. What that undoes is first saved, at the paths that it returns. */
  async restoreFiles(tree: string, newPatchPath: () => string): Promise<string[]> {
    await this.look();
    return await this.undoSeenChanges(tree, newPatchPath);
  }

  /** The same, right after `look`. */
  async undoSeenChanges(tree: string, newPatchPath: () => string): Promise<string[]> {
    const patches: string[] = [];
    let last: string | undefined;

    // One round may not do: restoring the ignore rules can uncover more new files.
    while (true) {
      const found = await this.snapshot();
      if (found === tree) return patches;

      if (found === last || patches.length === MAX_RESTORE_ROUNDS) {
        throw new BugFixError(
          `these changes cannot be rolled back: ${(await this.store.changedPaths(tree, found)).join(", ")}`,
          "undo them by hand; for a submodule, with `git submodule update`",
        );
      }

      patches.push(newPatchPath());
      await this.store.savePatch(tree, found, patches.at(-1)!);
      await this.switchTo(tree);
      await this.look();
      last = found;
    }
  }
}
