import { Failure } from "./failure.ts";
import { git, type Place, run } from "./git.ts";
import type { Repo } from "./repo.ts";

function isExecutable(path: string): boolean {
  try {
    return (Deno.statSync(path).mode! & 0o111) !== 0;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}

/**
 * The folder in which one issue's patch is tried. Making it also locks out a second run for that issue.
 * It has an index of its own and is no git worktree, so deleting the folder is all the cleaning up there is.
 */
export class Workspace implements Disposable {
  readonly path: string;
  /** Where the bundle waits for its outcome. */
  readonly bundle: string;
  readonly index: string;
  readonly #checkout: Required<Place>;

  constructor(private readonly repo: Repo, issue: string) {
    this.path = `patches/workspaces/issue_${issue}`;
    this.bundle = `${this.path}/bundle`;
    this.index = `${Deno.cwd()}/${this.path}/index`;
    const cwd = `${Deno.cwd()}/${this.path}/checkout`;
    this.#checkout = { cwd, env: { GIT_DIR: repo.gitDir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: this.index } };
    Deno.mkdirSync("patches/workspaces", { recursive: true });
    try {
      Deno.mkdirSync(this.path);
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      throw new Failure("notReady", `${this.path} is in use`, "wait for the other run; if there is none, delete it");
    }
  }

  /** Commits the bundle's patch on top of `parent`, off any branch, and returns the commit. */
  async commit(parent: string, message: string): Promise<string> {
    // Checked in the repo itself, where an untracked file may be in the way.
    const check = await run(["git", "apply", "--check", `${this.bundle}/patch`]);
    if (check.code !== 0) {
      const problem = check.code === 1 ? "does not apply" : "is not a valid diff";
      throw new Failure("rejected", `the patch ${problem}:\n${check.stderr}`, "mend the patch or the repo");
    }
    Deno.mkdirSync(this.#checkout.cwd);
    await git(["read-tree", "--reset", "-u", parent], this.#checkout);
    await git(["apply", "--index", "../bundle/patch"], this.#checkout);
    await this.#askHook();
    return await git(["commit-tree", "-p", parent, "-m", message, await git(["write-tree"], this.#checkout)]);
  }

  /** Not left to `git commit`, which exits 1 for a full disk just as for a hook that refuses. */
  async #askHook(): Promise<void> {
    if (!isExecutable(this.repo.hook)) return;
    const { code, stdout, stderr } = await run([this.repo.hook], this.#checkout);
    const said = `${stdout}\n${stderr}`.trim();
    if (code !== 0) throw new Failure("rejected", `the pre-commit hook refused:\n${said}`, "satisfy the hook");
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.path, { recursive: true });
  }
}
