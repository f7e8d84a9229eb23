import { join, relative, resolve } from "node:path";
import { entryAt } from "../../base/files.ts";
import { stateDir } from "../../config/state_dir.ts";
import { BugFixError } from "../model/errors.ts";
import { Git, type Head } from "./git.ts";
import { watchForMoves } from "./moved_files.ts";

/** Caches that tools leave behind even where nobody has told git to ignore them. */
const CACHE = /(?:^|\/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis)\/|\.py[co]$|(?:^|\/)\.coverage$/;

const MAX_RESTORE_ROUNDS = 10;

/** A state of the repository that can be gone back to. `index` and `files` are git trees. */
export interface Checkpoint {
  head: Head;
  index: string;
  files: string;
}

/**
 * Snapshots of the work tree, kept as git trees through a private index.
 * Going back changes only paths that a snapshot holds, and ignored files are never in one.
 */
export class Workspace {
  /** Paths kept out of snapshots (folders end in a slash). Remembered, since a fixer may rewrite the ignore rules. */
  readonly #excluded = new Set<string>();
  readonly #testOutput = new Set<string>();
  readonly #masked = new Set<string>();

  private constructor(readonly git: Git, private readonly privateIndex: Git) {}

  /** `tempDir` must last as long as the result is used. */
  static async open(git: Git, repoRoot: string, tempDir: string): Promise<Workspace> {
    const [own, copy] = [resolve(git.top, await git.run(["rev-parse", "--git-path", "index"])), join(tempDir, "index")];
    const written = entryAt(own)?.mtime;
    if (written) {
      Deno.copyFileSync(own, copy);

      // Git rereads the files that are as new as the index, so the copy must be no newer.
      Deno.utimeSync(copy, written, written);
    }

    const workspace = new Workspace(git, new Git(git.top, copy));
    workspace.#excluded.add(`${relative(git.top, stateDir(repoRoot))}/`);

    for (const path of await workspace.#untracked()) if (CACHE.test(path)) workspace.#excluded.add(path);
    await workspace.#unmask();
    await workspace.excludeIgnored();
    return workspace;
  }

  /** Has snapshots see the files whose changes git was told to overlook. Those outside a sparse checkout stay unseen. */
  async #unmask(): Promise<void> {
    // `ls-files -v` tags assume-unchanged files with a lower-case letter, and skip-worktree files with "S".
    const marked = (await this.privateIndex.list("ls-files", "-v")).filter((line) => /^[a-zS]/.test(line));
    const paths = marked.map((line) => line.slice(2)).filter((path) => entryAt(join(this.git.top, path)));
    if (paths.length === 0) return;

    for (const path of paths) this.#masked.add(path);

    for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
      await this.privateIndex.run(["update-index", flag, "-z", "--stdin"], paths);
    }
  }

  /** Whether a file is marked assume-unchanged or skip-worktree, and so may hold edits that are not for committing. */
  isMasked(path: string): boolean {
    return this.#masked.has(path);
  }

  async #status(git: Git, ...flags: string[]): Promise<string[]> {
    return await git.list("status", "--porcelain", "--no-renames", "-uall", "--ignore-submodules=none", ...flags);
  }

  /** Keeps all that is ignored now out of later snapshots. Returns what is new among that, less caches. */
  async excludeIgnored(): Promise<string[]> {
    const added = (await this.#status(this.privateIndex, "--ignored=matching")).filter((entry) =>
      entry.startsWith("!! ")
    )
      .map((entry) => entry.slice(3)).filter((path) => !this.#isExcluded(path));
    for (const path of added) this.#excluded.add(path);
    return added.filter((path) => !CACHE.test(path));
  }

  #isExcluded(path: string): boolean {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return [path, ...folders].some((entry) => this.#excluded.has(entry));
  }

  async #untracked(): Promise<string[]> {
    return (await this.privateIndex.list("ls-files", "--others", "--exclude-standard")).filter((path) =>
      !this.#isExcluded(path)
    );
  }

  /** The lines of `git status --short`, less caches. */
  async uncommitted(): Promise<string[]> {
    return (await this.#status(this.git)).filter((line) => !(line.startsWith("??") && this.#isExcluded(line.slice(3))));
  }

  /** What has changed that a snapshot cannot hold: submodules, new repositories, and new names that are not UTF-8. */
  async changesOutsideSnapshots(): Promise<string[]> {
    const raw = await this.privateIndex.list("diff-files", "--raw", "--ignore-submodules=none");

    // Records alternate between a header and a path. Mode 160000 marks a submodule.
    const submodules = raw.filter((_, index) => index % 2 === 1 && raw[index - 1].startsWith(":160000 "));
    const isMangled = (path: string): boolean => path.includes("\uFFFD") && !entryAt(join(this.git.top, path));
    return [...submodules, ...(await this.#untracked()).filter((path) => path.endsWith("/") || isMangled(path))];
  }

  /** Remembers the ignored files. The result moves back those that were renamed since, and names them. */
  watchIgnored(): () => Promise<string[]> {
    const moveBack = watchForMoves(this.git.top, [...this.#excluded].filter((path) => !CACHE.test(path)));
    return () =>
      moveBack(async () =>
        (await this.#status(this.privateIndex, "--ignored=matching")).map((entry) => entry.slice(3))
      );
  }

  /** The files as they are now. */
  async snapshot(keeps: (newPath: string) => boolean = () => true): Promise<string> {
    await this.privateIndex.run(["add", "--update"]);
    await this.privateIndex.stage((await this.#untracked()).filter((path) => !path.endsWith("/") && keeps(path)));
    return await this.privateIndex.run(["write-tree"]);
  }

  /** Remembers the new files as made by the tests. A fixer that runs those makes them too, and they are not its fix. */
  async noteTestOutput(): Promise<void> {
    for (const path of await this.#untracked()) this.#testOutput.add(path);
  }

  /** A snapshot without new caches, and without the files that the tests make. */
  snapshotOfFix(): Promise<string> {
    return this.snapshot((path) => !CACHE.test(path) && !this.#testOutput.has(path));
  }

  /** The whole state as it is now. */
  async checkpoint(): Promise<Checkpoint> {
    await this.excludeIgnored();
    return { head: await this.git.head(), index: await this.git.run(["write-tree"]), files: await this.snapshot() };
  }

  /** Undoes commits, a change of branch and staging, but keeps the files. Returns where HEAD was, if it had moved. */
  async restoreGit({ head, index }: Checkpoint): Promise<Head | undefined> {
    const moved = await this.git.restoreHead(head);
    if (await this.git.ask(["write-tree"]) !== index) await this.git.run(["read-tree", "--reset", index]);
    return moved;
  }

  /** Makes the files those of a snapshot. What that undoes is first saved, at the paths that it returns. */
  async restoreFiles(tree: string, newPatchPath: () => string): Promise<string[]> {
    const patches: string[] = [];
    let last: string | undefined;
    // One round may not do: restoring the ignore rules can uncover more new files.
    while (true) {
      const found = await this.snapshot();
      if (found === tree) return patches;

      if (found === last || patches.length === MAX_RESTORE_ROUNDS) {
        throw new BugFixError(
          `these changes cannot be rolled back: ${(await this.git.changedPaths(tree, found)).join(", ")}`,
          "undo them by hand; for a submodule, with `git submodule update`",
        );
      }

      patches.push(newPatchPath());
      await this.git.savePatch(tree, found, patches.at(-1)!);
      await this.privateIndex.run(["read-tree", "--reset", "-u", tree]);
      last = found;
    }
  }
}
