import { join, relative, resolve } from "node:path";
import { removeTree } from "../../base/files.ts";
import type { SupervisedResult } from "../../pool/supervised.ts";
import type { RepoContext } from "../context/context.ts";
import { beginWork, endWork } from "../context/journal.ts";
import { CommitError } from "../model/errors.ts";
import { someOf } from "../model/verdict.ts";
import { Git } from "../repo/git.ts";
import type { Checkpoint } from "../repo/workspace.ts";
import { endOfOutput } from "../runners/command_result.ts";

/** Git's automatic maintenance is off: it would run on in the background, and be killed as a leak. */
const COMMIT = ["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--cleanup=whitespace", "--file"];

/** A formatter may rewrite the files and refuse the commit, and a second one may do so next time. */
const MOST_ROUNDS = 4;

/** Judges the files as they are after a hook has rewritten them. Returns the reason to reject them, if any. */
type RewriteCheck = () => Promise<string | undefined>;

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

/** The making of one commit from some files. `paths` are relative to git's top folder. */
class PendingCommit {
  /** An index of its own keeps out whatever else is staged. */
  readonly #staging: Git;
  readonly #logName: string;
  readonly #parent: string;

  constructor(
    private readonly context: RepoContext,
    private readonly paths: string[],
    private readonly start: Checkpoint,
  ) {
    this.#staging = new Git(context.workspace.git.top, { GIT_INDEX_FILE: join(context.tempDir, "commit-index") });
    this.#logName = context.records.newLogName("commit");
    this.#parent = start.head.commit;
  }

  /** The tree of the parent with these files as they are now. */
  async stage(): Promise<string> {
    const indexFile = this.#staging.env.GIT_INDEX_FILE;
    for (const stale of [indexFile, `${indexFile}.lock`]) removeTree(stale);

    await this.#staging.run(["read-tree", "--reset", this.#parent]);
    await this.#staging.stage(this.paths);
    return await this.#staging.run(["write-tree"]);
  }

  #runGit(message: string): Promise<SupervisedResult> {
    const { project: { config }, records, tempDir, unguarded } = this.context;
    const messageFile = join(tempDir, "commit-message");
    Deno.writeTextFileSync(messageFile, `${message}\n`);

    return unguarded.run({
      argv: [...COMMIT, messageFile],
      cwd: this.#staging.top,
      env: this.#staging.env,
      timeoutSeconds: config.continuousBugFix.testTimeoutSeconds,
      logPath: records.path(`${this.#logName}.log`),
    });
  }

  /** The one new commit on the branch, if that is what there is. A hook can amend or commit, or hang after it. */
  async #newCommit(): Promise<{ commit: string; tree: string } | undefined> {
    const { git } = this.context.workspace;
    const { ref, commit } = await git.head();
    if (ref !== this.start.head.ref || commit === this.#parent) return undefined;

    const [tree, ...parents] = (await git.ask(["rev-parse", "HEAD^{tree}", "HEAD^@"]) ?? "").split("\n");
    return parents.join() === this.#parent ? { commit, tree } : undefined;
  }

  async #putFilesBack(files: string): Promise<void> {
    const { workspace, records, say } = this.context;
    const [edits] = await workspace.restoreFiles(files, () => records.newPatch(`${this.#logName}.hooks`));
    if (edits) say(`  files that a hook changed were put back; a copy is in ${records.show(edits)}`);
  }

  /** Makes a commit the branch's tip, and the files those of a snapshot. */
  async #accept(commit: string, files: string): Promise<string> {
    const { workspace } = this.context;
    await workspace.restoreGit({ ...this.start, head: { ...this.start.head, commit } });
    await workspace.git.run(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], this.paths);
    await this.#putFilesBack(files);
    return commit;
  }

  /**
   * Makes the work tree what the hooks made of the fix: as in `committed`, or else as they left it.
   * Returns its snapshot, unless they changed nothing, or more than the fix's own files.
   */
  async #takeRewrite(before: string, committed: string | undefined): Promise<string | undefined> {
    const { workspace } = this.context;

    // A hook may have changed the index alone.
    const indexOnly = committed ? await workspace.git.changedPaths(await this.stage(), committed) : [];
    if (indexOnly.some((path) => !this.paths.includes(path))) return undefined;
    if (indexOnly.length > 0) await this.#staging.run(["checkout", "--no-overlay", committed!, "--", ...indexOnly]);

    await workspace.look();
    const files = await workspace.snapshot(() => false);
    const changed = await workspace.store.changedPaths(before, files);
    if (changed.length === 0 || changed.some((path) => !this.paths.includes(path))) return undefined;

    this.context.say(`  a hook rewrote ${someOf(changed)}; verifying the result`);
    await this.#putFilesBack(files);
    return files;
  }

  /** Returns the commit's hash, or else why there is none. */
  async make(tree: string, message: string, check?: RewriteCheck): Promise<{ commit: string } | { failure: string }> {
    const { project, workspace } = this.context;
    const activity = "committing a verified fix";
    let files = this.start.files;

    for (let round = 1;; round++) {
      beginWork(project.repoRoot, { activity, commit: this.#parent, verified: tree, snapshot: files });
      const result = await this.#runGit(message);
      const made = await this.#newCommit();
      if (made?.tree === tree) return { commit: await this.#accept(made.commit, files) };

      const moved = await workspace.restoreGit(this.start);
      const hasEnded = result.problems.every(({ kind }) => kind === "leak");
      const mayBeRewrite = check && hasEnded && (made || !moved) && round < MOST_ROUNDS;
      const rewritten = mayBeRewrite ? await this.#takeRewrite(files, made?.tree) : undefined;
      if (!rewritten) return { failure: whyNot(result, moved !== undefined) };

      const objection = await check!();
      if (objection) return { failure: `a hook rewrote the fix, and the result was not verified: ${objection}` };
      if (made) return { commit: await this.#accept(made.commit, rewritten) };

      [files, tree] = [rewritten, await this.stage()];
    }
  }

  /** Goes back to the fix as it was verified. */
  async abandon(): Promise<void> {
    await this.context.workspace.restoreGit(this.start);
    await this.#putFilesBack(this.start.files);
  }
}

/**
 * Commits these files, relative to the repo root, with the user's identity and hooks: exactly as they are now, or as
 * a hook rewrites them if `check` allows it. Returns the commit's hash. Otherwise it throws, and the files are as they
 * were.
 */
export async function commitFiles(
  context: RepoContext,
  files: readonly string[],
  message: string,
  check?: RewriteCheck,
): Promise<string> {
  const { project: { repoRoot }, workspace, records } = context;
  const { git } = workspace;
  const paths = [...new Set(files)].map((file) => relative(git.top, resolve(repoRoot, file)));
  const start = await workspace.checkpoint();
  const pending = new PendingCommit(context, paths, start);

  const tree = await pending.stage();
  if ((await git.changedPaths(start.head.commit, tree)).length === 0) {
    throw new CommitError("there is nothing to commit", "fix the bug first");
  }

  const outcome = await pending.make(tree, message, check).catch(async (error) => {
    await pending.abandon();
    endWork(repoRoot);
    throw error;
  });
  if ("failure" in outcome) await pending.abandon();
  endWork(repoRoot);
  if ("commit" in outcome) return outcome.commit;

  const patch = records.newPatch(records.newLogName("uncommitted"));
  await git.savePatch(start.head.commit, tree, patch);
  throw new CommitError(
    outcome.failure,
    `the fix is in the work tree, and in ${records.show(patch)}; satisfy the hooks and commit it by hand`,
  );
}
