import { join, relative, resolve } from "node:path";
import { entryAt } from "../base/files.ts";
import { stateDir } from "../config/state_dir.ts";
import { BugFixError } from "./errors.ts";
import { Git, type Head } from "./git.ts";
import { watchForMoves } from "./strays.ts";

/** Caches that tools leave behind even where nobody has told git to ignore them. */
const CACHE = /(?:^|\/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis)\/|\.py[co]$|(?:^|\/)\.coverage$/;

const MOST_ROUNDS = 10;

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
  /** Files, and folders with a final slash. They are remembered, since a fixer may rewrite the ignore rules. */
  readonly #spared = new Set<string>();
  readonly #litter = new Set<string>();
  readonly #masked = new Set<string>();

  private constructor(readonly git: Git, private readonly shadow: Git) {}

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
    workspace.#spared.add(`${relative(git.top, stateDir(repoRoot))}/`);
    for (const path of await workspace.#untracked()) if (CACHE.test(path)) workspace.#spared.add(path);
    await workspace.#unmask();
    await workspace.spareIgnored();
    return workspace;
  }

  /** Has snapshots see the files whose changes git was told to overlook. Those outside a sparse checkout stay unseen. */
  async #unmask(): Promise<void> {
    const paths = (await this.shadow.list("ls-files", "-v")).filter((entry) => /^[a-zS]/.test(entry))
      .map((entry) => entry.slice(2)).filter((path) => entryAt(join(this.git.top, path)));
    if (paths.length === 0) return;
    for (const path of paths) this.#masked.add(path);
    for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
      await this.shadow.run(["update-index", flag, "-z", "--stdin"], paths);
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
  async spareIgnored(): Promise<string[]> {
    const added = (await this.#status(this.shadow, "--ignored=matching")).filter((entry) => entry.startsWith("!! "))
      .map((entry) => entry.slice(3)).filter((path) => !this.#isSpared(path));
    for (const path of added) this.#spared.add(path);
    return added.filter((path) => !CACHE.test(path));
  }

  #isSpared(path: string): boolean {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return [path, ...folders].some((entry) => this.#spared.has(entry));
  }

  async #untracked(): Promise<string[]> {
    return (await this.shadow.list("ls-files", "--others", "--exclude-standard")).filter((path) =>
      !this.#isSpared(path)
    );
  }

  /** The lines of `git status --short`, less caches. */
  async uncommitted(): Promise<string[]> {
    return (await this.#status(this.git)).filter((line) => !(line.startsWith("??") && this.#isSpared(line.slice(3))));
  }

  /** What has changed that a snapshot cannot hold: submodules, new repositories, and new names that are not UTF-8. */
  async beyondSnapshot(): Promise<string[]> {
    const raw = await this.shadow.list("diff-files", "--raw", "--ignore-submodules=none");
    const submodules = raw.filter((_, index) => index % 2 === 1 && raw[index - 1].startsWith(":160000 "));
    const isMangled = (path: string): boolean => path.includes("\uFFFD") && !entryAt(join(this.git.top, path));
    return [...submodules, ...(await this.#untracked()).filter((path) => path.endsWith("/") || isMangled(path))];
  }

  /** Remembers the ignored files. The result moves back those that were renamed since, and names them. */
  watchIgnored(): () => Promise<string[]> {
    const moveBack = watchForMoves(this.git.top, [...this.#spared].filter((path) => !CACHE.test(path)));
    return () =>
      moveBack(async () => (await this.#status(this.shadow, "--ignored=matching")).map((entry) => entry.slice(3)));
  }

  /** The files as they are now. */
  async snapshot(keeps: (newPath: string) => boolean = () => true): Promise<string> {
    await this.shadow.run(["add", "--update"]);
    await this.shadow.stage((await this.#untracked()).filter((path) => !path.endsWith("/") && keeps(path)));
    return await this.shadow.run(["write-tree"]);
  }

  /** Remembers the new files as made by the tests. A fixer that runs those makes them too, and they are not its fix. */
  async noteLitter(): Promise<void> {
    for (const path of await this.#untracked()) this.#litter.add(path);
  }

  /** A snapshot without new caches and litter. */
  snapshotOfFix(): Promise<string> {
    return this.snapshot((path) => !CACHE.test(path) && !this.#litter.has(path));
  }

  /** The whole state as it is now. */
  async checkpoint(): Promise<Checkpoint> {
    await this.spareIgnored();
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
    // Restoring the ignore rules can bring more files to light.
    for (let found, last; (found = await this.snapshot()) !== tree; last = found) {
      if (found === last || patches.length === MOST_ROUNDS) {
        throw new BugFixError(
          `these changes cannot be rolled back: ${(await this.git.changedPaths(tree, found)).join(", ")}`,
          "undo them by hand; for a submodule, with `git submodule update`",
        );
      }
      patches.push(newPatchPath());
      await this.git.savePatch(tree, found, patches.at(-1)!);
      await this.shadow.run(["read-tree", "--reset", "-u", tree]);
    }
    return patches;
  }
}
