import { Failure } from "./failure.ts";
import { git, tryGit } from "./git.ts";

/** Changes to the root of the repo, from where all other paths are taken. */
export async function enterRepo(): Promise<void> {
  const { code, stdout, stderr } = await tryGit("rev-parse", "--show-toplevel");
  if (code !== 0) throw new Failure("notReady", `no git work tree here:\n${stderr}`, "run it in the repo to patch");
  Deno.chdir(stdout);
}

/** Refuses unless there is a commit to build on, and no work that a patch could mix with. */
export async function requireCleanHead(): Promise<void> {
  if ((await tryGit("rev-parse", "--quiet", "--verify", "HEAD")).code !== 0) {
    throw new Failure("notReady", "the repo has no commits", "make a first commit");
  }
  const changes = await git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no");
  if (changes) throw new Failure("notReady", `the repo has uncommitted changes:\n${changes}`, "commit or stash them");
}

/** Brings the branch and its files forward to a commit. */
export async function land(commit: string): Promise<void> {
  await git("merge", "--quiet", "--ff-only", commit);
}
