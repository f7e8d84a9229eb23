import type { RepoContext } from "../context/context.ts";
import { beginWork, endWork } from "../context/journal.ts";
import { BugFixError } from "../model/errors.ts";
import { hasStaleMark, idOf, type TestCase, type TestRun } from "../model/test_case.ts";
import type { FixResult, PreviousAttempt } from "../model/types.ts";
import { someOf } from "../model/verdict.ts";
import { noteHistory, restoreHistory } from "../repo/history.ts";
import { undoUnseenModes } from "../repo/unseen_modes.ts";
import type { Checkpoint } from "../repo/workspace.ts";
import type { Tester } from "../runners/tester.ts";
import { BugReport, diagnose, failsLater } from "../source/bug.ts";
import { SourceTree } from "../source/source_tree.ts";
import { inspectChange, type TreeChange } from "./change.ts";
import { type FixerInput, runFixer } from "./fixer.ts";
import { type Period, refuseIgnoredConfiguration } from "./ignored_files.ts";
import { ignoredPaths, newIgnored } from "./ignored_needs.ts";
import { type Protection, protectionFor } from "./protection.ts";
import { type FixVerdict, verifyChange } from "./verification.ts";

/** How often in a row an attempt that takes a test further is built upon. */
const MOST_STEPS = 5;

/** The test to mend, and how all of them stood before. */
interface FixTask {
  tester: Tester;
  target: TestCase;
  before: TestRun;
  /** The failures of `before`, as bugs. */
  report: BugReport;
  /** The tries at this bug so far. New ones are added. */
  attempts: PreviousAttempt[];
}

/** What came of a task. A verified fix is in the work tree, and has the run that showed it. */
interface FixOutcome {
  result: FixResult;
  verified?: { run: TestRun; protection: Protection };
}

/** Runs the fixer, then restores ignored files and git's history. Returns the reason to reject its work, if any. */
async function runFixerAndTidy(
  context: RepoContext,
  input: FixerInput,
  start: Checkpoint,
  logName: string,
): Promise<string | undefined> {
  const { workspace, say } = context;
  const history = await noteHistory(workspace.git, start.head);
  const foreign = new Set(workspace.changesOutsideSnapshots());
  const moveIgnoredBack = workspace.watchIgnored();
  let objection: string | undefined;

  try {
    objection = await runFixer(context, input, logName);
  } finally {
    const moved = await moveIgnoredBack();
    if (moved.length > 0) objection ??= `the fixer moved ignored files, which have been put back: ${someOf(moved)}`;
    const historyObjection = await restoreHistory(workspace.git, history, say);
    objection ??= historyObjection;
  }

  await workspace.look();
  const unreachable = workspace.changesOutsideSnapshots().filter((path) => !foreign.has(path));
  if (unreachable.length === 0) return objection;

  throw new BugFixError(
    `the fixer made changes that can be neither committed nor rolled back: ${someOf(unreachable)}`,
    "review and clean them by hand: they are in other repositories, or have names that are not UTF-8",
  );
}

/** The attempts at one bug, from the state `start`. */
class Attempts {
  /** The files that the next attempt begins with, and how the test fails on them. */
  #base: { files: string; test: TestCase; report: BugReport };
  #logName = "";
  /** What the last attempt changed, with those that it built upon. */
  #files: string[] = [];
  /** The files whose mode it changed without git seeing that. */
  #unseenModes: string[] = [];
  readonly #protection: Protection;
  readonly #began = new Date();
  readonly #ignoredAtStart: ReadonlySet<string>;

  constructor(
    private readonly context: RepoContext,
    private readonly task: FixTask,
    private readonly start: Checkpoint,
    private readonly dirtyAtStart: ReadonlySet<string>,
  ) {
    const { tester: { runner, declared }, target, report, before } = task;
    const testPaths = [runner.testPath, ...runner.verifyPaths];
    const { testFile } = report.diagnosisOf(target);

    this.#ignoredAtStart = ignoredPaths(context);
    this.#base = { files: start.files, test: target, report };
    this.#protection = protectionFor(context.project, report.tree, { testPaths, testFile, run: before, declared });
  }

  get #log(): string {
    const { records } = this.context;
    return records.show(records.path(`${this.#logName}.log`));
  }

  /** What the fixer changed, less what git does not see. */
  async #inspect(fixerTimes: Period): Promise<TreeChange> {
    const { context, start } = this;
    const inspect = (files: string): Promise<TreeChange> =>
      inspectChange(context, this.#protection, start.files, files, fixerTimes);

    const change = await inspect(await context.workspace.snapshotOfFix());
    if (change.objection) return change;

    this.#unseenModes = await undoUnseenModes(context.workspace, start.files, change.to);
    if (this.#unseenModes.length > 0) await context.workspace.snapshotOfFix();

    const files = await context.workspace.undoConversions(start, this.dirtyAtStart);
    return files === change.to ? change : await inspect(files);
  }

  async #attempt(): Promise<FixVerdict> {
    const { context, start, task: { tester, target, before, attempts } } = this;
    const { project, workspace, records, say } = context;
    const { test, report, files: baseFiles } = this.#base;
    const logName = this.#logName = records.newLogName(test.name);

    [this.#files, this.#unseenModes] = [[], []];
    records.log(logName, `test: ${test.name}\nerror: ${test.message}`);
    say(`  log: ${this.#log}`);

    const objection = await runFixerAndTidy(
      context,
      { ...report.bugOf(test), previousAttempts: attempts },
      start,
      logName,
    );
    const fixerTimes = [this.#began, new Date()] as const;
    refuseIgnoredConfiguration(context, this.#protection, fixerTimes);
    if (objection) return { kind: "rejected", objection };

    await workspace.restoreGit(start);
    const change = await this.#inspect(fixerTimes);
    this.#files = change.files;
    if (change.objection) return { kind: "rejected", objection: change.objection };
    if (change.to === baseFiles) return { kind: "rejected", objection: "the fixer changed nothing more" };

    const ignored = workspace.excludeIgnored();
    if (ignored.length > 0) say(`  note: git ignores these new files, so no commit will hold them: ${someOf(ignored)}`);
    await workspace.undoSeenChanges(change.to, () => records.newPatch(`${logName}.caches`));

    say(`  verifying the change to ${someOf(change.files)}`);
    const isFurther = (now: TestCase): boolean =>
      failsLater([test, report.diagnosisOf(test)], [now, diagnose(now, new SourceTree(project.repoRoot))]);
    const addedIgnored = newIgnored(context, this.#ignoredAtStart);
    const claim = { target, before, isFurther, fixerTimes, addedIgnored, logName };
    return await verifyChange(context, tester, claim, change);
  }

  #withModes(objection: string): string {
    if (this.#unseenModes.length === 0) return objection;

    return `core.fileMode is false, so no commit can hold the change of mode to ${someOf(this.#unseenModes)}; ` +
      `without it, ${objection}\nfix: if the mode is needed, commit it with \`git add --chmod=+x FILE\`, or -x`;
  }

  /** Goes back to a snapshot. Returns the patch that holds what was undone, if anything was. */
  async rollBack(files: string): Promise<string | undefined> {
    const { workspace, records, say } = this.context;
    await workspace.git.restoreHead(this.start.head);
    const [patch] = await workspace.restoreFiles(files, () => records.newPatch(this.#logName));
    workspace.restoreLayout();

    // The index comes last: a fixer that was killed may have left it locked.
    const shown = patch && records.show(patch);
    await workspace.restoreGit(this.start).catch((error) => {
      if (shown) say(`  the files are rolled back, but not the index; the attempt is saved in ${shown}`);
      throw error;
    });

    if (patch && files === this.start.files) await workspace.renewIndex(this.start, this.dirtyAtStart);
    return shown;
  }

  async #buildUpon(run: TestRun): Promise<void> {
    const { project, workspace } = this.context;
    const { tester, target } = this.task;
    const report = new BugReport(run, new SourceTree(project.repoRoot), tester.runner.tool.rerunCommand);
    this.#base = { files: await workspace.snapshot(), test: run.get(idOf(target))!, report };
  }

  async run(): Promise<FixOutcome> {
    const { project, records, say } = this.context;
    const { tester, target, attempts } = this.task;
    let [triesLeft, stepsLeft] = [project.config.continuousBugFix.attemptsPerBug, MOST_STEPS];

    while (true) {
      const verdict = await this.#attempt();
      const [files, log] = [this.#files, this.#log];

      if (verdict.kind === "verified") {
        records.log(this.#logName, `verified: ${files.join(", ")}`);
        const verified = { run: verdict.run, protection: this.#protection };
        return { result: { success: true, status: "fixed", files, log }, verified };
      }

      const error = this.#withModes(verdict.objection);
      if (verdict.kind === "further" && stepsLeft-- > 0) {
        say("  the test now fails at a later point; going on from there");
        attempts.push({ error, files, kept: true });
        await this.#buildUpon(verdict.run);
        continue;
      }

      const isLast = --triesLeft === 0 || tester.isFlaky(target);
      const patch = await this.rollBack(isLast ? this.start.files : this.#base.files);
      records.log(this.#logName, `not fixed: ${error}`);
      attempts.push({ error, files, patch, kept: false });

      if (isLast) {
        for (const attempt of attempts) attempt.kept = false;
        const status = tester.isFlaky(target) ? "skipped" : "failed";
        return { result: { success: false, status, error, patch, log } };
      }

      say(`  rejected: ${error.split("\n")[0]}; trying again`);
    }
  }
}

/** Has the fixer try one bug. Unless its fix is verified, the repository is as before when this returns or throws. */
export async function attemptFix(context: RepoContext, task: FixTask): Promise<FixOutcome> {
  // The mark is protected, so all that a fixer could do is bring the bug back.
  if (hasStaleMark(task.target)) {
    const error = "not tried: the test passes, but is marked as a known failure; remove the mark";
    return { result: { success: false, status: "failed", error } };
  }

  const { project: { repoRoot }, workspace, say } = context;
  const start = await workspace.checkpoint();
  workspace.noteLayout();
  const attempts = new Attempts(context, task, start, await workspace.dirtyPaths());
  const activity = `fixing ${task.target.name}`;
  beginWork(repoRoot, { activity, commit: start.head.commit, verified: start.files, snapshot: start.files });

  try {
    const outcome = await attempts.run();
    endWork(repoRoot);
    return outcome;
  } catch (error) {
    const patch = await attempts.rollBack(start.files);
    if (patch) say(`  rolled back; the attempt is saved in ${patch}`);
    endWork(repoRoot);
    throw error;
  }
}
