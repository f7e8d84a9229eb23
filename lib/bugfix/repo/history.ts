// What a fixer can do to git besides changing files: branches, stashes and half-done merges.
import type { Git, Head, Repository } from "./git.ts";

/** The history as it was before the fixer ran. */
interface GitHistory {
  head: Head;
  /** The commit of each local and remote branch, by its ref. */
  branches: Map<string, string>;
  /** The message of each stash entry, by its commit, oldest first. */
  stashes: Map<string, string>;
}

async function pairs(git: Git, args: readonly string[]): Promise<[string, string][]> {
  return [...(await git.run(args)).matchAll(/^(\S+) (.*)$/gm)].map(([, key, value]) => [key, value]);
}

async function stashesOf(git: Git): Promise<Map<string, string>> {
  return new Map((await pairs(git, ["stash", "list", "--format=%H %gs"])).reverse());
}

/** The history as it is now. */
export async function noteHistory(git: Git, head: Head): Promise<GitHistory> {
  const format = "--format=%(refname) %(objectname)";
  const branches = new Map(await pairs(git, ["for-each-ref", format, "refs/heads", "refs/remotes", "refs/stash"]));
  const hasStash = branches.delete("refs/stash");
  return { head, branches, stashes: hasStash ? await stashesOf(git) : new Map() };
}

/** Whether `commit` is the old HEAD with nothing on top but commits that no branch had. */
async function onlyBuildsOn(git: Git, { head, branches }: GitHistory, commit: string): Promise<boolean> {
  if (commit === head.commit) return true;
  if (await git.ask(["merge-base", "--is-ancestor", head.commit, commit]) === undefined) return false;

  const added = (await git.run(["rev-list", commit, `^${head.commit}`])).split("\n");
  const exclusions = [...branches.values()].map((tip) => `^${tip}\n`).join("");
  const own = await git.run(["rev-list", commit, `^${head.commit}`, "--ignore-missing", "--stdin"], exclusions);
  return own.split("\n").filter(Boolean).length === added.length;
}

/** Left in place, an operation would make the next commit a merge, or give it another author. */
async function quitOperations(git: Repository): Promise<boolean> {
  if (!git.isAmidOperation()) return false;

  for (const command of ["merge", "cherry-pick", "rebase", "am"]) await git.ask([command, "--quit"]);
  return true;
}

/**
 * Resets the branch that the fixer ended on. Others are left alone: the user may be on them in another work tree.
 * A new branch is kept. Returns what became of it, in words.
 */
async function restoreBranch(git: Git, history: GitHistory, { ref, commit }: Head): Promise<string> {
  if (!ref || ref === history.head.ref) return "";

  const [old, name] = [history.branches.get(ref), ref.replace("refs/heads/", "")];
  if (old === undefined) return `, but its new branch ${name} is still there`;
  if (old === commit) return "";

  await git.run(["update-ref", "-m", "badguys: undo an unverified commit", ref, old, commit]);
  return `, and ${name} is back at ${old.slice(0, 10)}`;
}

async function restoreStashes(git: Git, { stashes }: GitHistory): Promise<boolean> {
  if (stashes.size === 0) return false;

  const left = await stashesOf(git);
  const taken = [...stashes].filter(([commit]) => !left.has(commit));

  for (const [commit, message] of taken) await git.run(["stash", "store", "--message", message, commit]);
  return taken.length > 0;
}

/**
 * Puts the history back, and leaves the files and the index alone.
 * Returns why the files cannot be taken for a fix, if other work may have got into them.
 */
export async function restoreHistory(
  git: Repository,
  history: GitHistory,
  say: (text: string) => void,
): Promise<string | undefined> {
  const hasConflict = await git.indexTree().then(
    () => false,
    async () => (await git.list("ls-files", "--unmerged")).length > 0,
  );
  const wasUnfinished = await quitOperations(git) || hasConflict;
  const moved = await git.restoreHead(history.head);
  if (moved) {
    const branch = await restoreBranch(git, history, moved);
    say(`  the fixer moved HEAD to ${moved.commit.slice(0, 10) || "an empty branch"}; that was undone${branch}`);
  }

  if (await restoreStashes(git, history)) return "the fixer popped or dropped a stash entry, which has been put back";
  if (wasUnfinished) return "the fixer left a conflict, or an unfinished merge, rebase, revert or cherry-pick";
  if (moved && !await onlyBuildsOn(git, history, moved.commit)) {
    return "the fixer brought in or dropped existing commits, whose changes cannot be told from a fix";
  }
}
