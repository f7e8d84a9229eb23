import { Failure } from "./failure.ts";
import { git, run } from "./git.ts";

/** What the runner needs to know of the repo. */
export interface Repo {
  gitDir: string;
  /** The path of the pre-commit hook, which need not exist. */
  hook: string;
}

/** Changes to the root of the repo, from where all other paths are taken. */
export async function enterRepo(): Promise<Repo> {
  const questions = ["--show-toplevel", "--absolute-git-dir", "--git-path", "hooks/pre-commit"];
  const { code, stdout, stderr } = await run(["git", "rev-parse", ...questions]);
  if (code !== 0) throw new Failure("notReady", `no git work tree here:\n${stderr}`, "run it in the repo to patch");
  const [root, gitDir, hook] = stdout.split("\n");
  const repo = { gitDir, hook: hook.startsWith("/") ? hook : `${Deno.cwd()}/${hook}` };
  Deno.chdir(root);
  return repo;
}

/** Refuses unless there is a commit to build on, and no work that a patch could mix with. Returns that commit. */
export async function cleanHead(): Promise<string> {
  const { code, stdout: head } = await run(["git", "rev-parse", "--quiet", "--verify", "HEAD"]);
  if (code !== 0) throw new Failure("notReady", "the repo has no commits", "make a first commit");
  const changes = await git(["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]);
  if (changes) throw new Failure("notReady", `the repo has uncommitted changes:\n${changes}`, "commit or stash them");
  return head;
}

/** Brings the branch and its files forward to a commit, or leaves both as they were. `index` holds that commit. */
export async function land(commit: string, index: string): Promise<void> {
  try {
    await git(["merge", "--quiet", "--ff-only", commit]);
  } catch (error) {
    // git changes the files first, and leaves them changed if it then cannot write the index or the branch.
    // Unlike reset --hard, this undoes only files that are exactly as in the commit, so no edit can be lost.
    const place = { env: { GIT_INDEX_FILE: index } };
    await run(["git", "update-index", "-q", "--refresh"], place);
    const undone = await run(["git", "read-tree", "-m", "-u", commit, "HEAD"], place);
    if (undone.code === 0) await run(["git", "read-tree", "--reset", "HEAD"]);
    throw error;
  }
}
