import { Failure } from "./failure.ts";
import { git, tryGit } from "./git.ts";

/** The folder in which one issue's patch is tried. Making it also locks out a second run for that issue. */
export class Workspace implements AsyncDisposable {
  readonly path: string;
  /** Where the bundle waits for its outcome. */
  readonly bundle: string;
  readonly #checkout: string;

  constructor(issue: string) {
    this.path = `patches/workspaces/issue_${issue}`;
    this.bundle = `${this.path}/bundle`;
    this.#checkout = `${this.path}/checkout`;
    Deno.mkdirSync("patches/workspaces", { recursive: true });
    try {
      Deno.mkdirSync(this.path);
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      const fix = "wait for the other run; if there is none, delete that folder and run git worktree prune";
      throw new Failure("notReady", `${this.path} is in use`, fix);
    }
  }

  /** Commits the bundle's patch on top of HEAD, off any branch, and returns the commit. */
  async commit(message: string): Promise<string> {
    // Checked in the repo itself, where an untracked file may be in the way.
    const check = await tryGit("apply", "--check", `${this.bundle}/patch`);
    if (check.code !== 0) {
      const problem = check.code === 1 ? "does not apply" : "is not a valid diff";
      throw new Failure("rejected", `the patch ${problem}:\n${check.stderr}`, "mend the patch or the repo");
    }
    await git("worktree", "add", "--quiet", "--detach", this.#checkout);
    await git("-C", this.#checkout, "apply", "--index", "../bundle/patch");
    const { code, stderr } = await tryGit("-C", this.#checkout, "commit", "--quiet", "--message", message);
    if (code === 1) throw new Failure("rejected", `the commit was refused:\n${stderr}`, "satisfy the commit hook");
    if (code !== 0) throw new Error(`git commit failed:\n${stderr}`);
    return await git("-C", this.#checkout, "rev-parse", "HEAD");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await tryGit("worktree", "remove", "--force", this.#checkout);
    Deno.removeSync(this.path, { recursive: true });
  }
}
