import { join, relative, resolve } from "node:path";
import { removeTree } from "../../base/files.ts";
import type { SupervisedResult } from "../../pool/supervised.ts";
import type { RepoContext } from "../context/context.ts";
import { beginWork, endWork } from "../context/journal.ts";
import { CommitError } from "../model/errors.ts";
import { Git } from "../repo/git.ts";
import { endOfOutput } from "../runners/command_result.ts";

/** Git's automatic maintenance is off: it would run on in the background, and be killed as a leak. */
const COMMIT = ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--cleanup=whitespace", "--file"];

/** Throws if git would refuse every commit for want of a name and an address. */
export async function requireIdentity(git: Git): Promise<void> {
  if (await git.ask(["var", "GIT_AUTHOR_IDENT"]) && await git.ask(["var", "GIT_COMMITTER_IDENT"])) return;

  throw new CommitError(
    "git does not know who you are, so no fix could be committed",
    "set user.name and user.email with `git config`, or run with --no-commit",
  );
}

function whyNot(result: SupervisedResult, hasMoved: boolean): string {
  const problem = result.problems.find(({ kind }) => kind !== "leak");
  if (problem) return problem.kind === "timeout" ? "git commit or a hook timed out" : "git commit was cut short";
  if (hasMoved) return "a hook changed what was committed, so that commit was not verified and has been undone";
  return `git or a hook refused the commit${endOfOutput(result)}`;
}

/**
 * Commits these files, relative to the repo root, exactly as they are now, with the user's identity and hooks.
 * Returns the commit's hash. Otherwise it throws, and the files are as they were.
 */
export async function commitFiles(context: RepoContext, files: readonly string[], message: string): Promise<string> {
  const { project: { repoRoot, config }, workspace, records, tempDir, unguarded, say } = context;
  const { git } = workspace;
  const paths = [...new Set(files)].map((file) => relative(git.top, resolve(repoRoot, file)));
  const start = await workspace.checkpoint();
  const parent = start.head.commit;

  // An index of its own keeps out whatever else is staged.
  const [indexFile, messageFile] = [join(tempDir, "commit-index"), join(tempDir, "commit-message")];

  for (const stale of [indexFile, `${indexFile}.lock`]) removeTree(stale);
  const staging = new Git(git.top, { GIT_INDEX_FILE: indexFile });
  await staging.run(["read-tree", "--reset", parent]);
  await staging.stage(paths);
  const tree = await staging.run(["write-tree"]);
  if ((await git.changedPaths(parent, tree)).length === 0) {
    throw new CommitError("there is nothing to commit", "fix the bug first");
  }

  const logName = records.newLogName("commit");
  Deno.writeTextFileSync(messageFile, `${message}\n`);
  beginWork(repoRoot, { activity: "committing a verified fix", commit: parent, verified: tree, snapshot: start.files });
  const result = await unguarded.run({
    argv: [...COMMIT, messageFile],
    cwd: git.top,
    env: staging.env,
    timeoutSeconds: config.continuousBugFix.testTimeoutSeconds,
    logPath: records.path(`${logName}.log`),
  });

  // Judge by the history, not by git's exit code: a hook can stage, amend or commit, or hang after the commit.
  const head = await git.head();
  const isExact = head.ref === start.head.ref &&
    await git.ask(["rev-parse", "HEAD^{tree}", "HEAD^@"]) === `${tree}\n${parent}`;
  await workspace.restoreGit(isExact ? { ...start, head } : start);
  if (isExact) await git.run(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], paths);
  const [edits] = await workspace.restoreFiles(start.files, () => records.newPatch(`${logName}.hooks`));
  if (edits) say(`  files that a hook changed were put back; a copy is in ${records.show(edits)}`);
  endWork(repoRoot);
  if (isExact) return head.commit;

  const patch = records.newPatch(logName);
  await git.savePatch(parent, tree, patch);
  throw new CommitError(
    whyNot(result, head.commit !== parent),
    `the fix is in the work tree, and in ${records.show(patch)}; satisfy the hooks and commit it by hand`,
  );
}
