import { join, relative } from "node:path";
import type { RepoContext } from "../context/context.ts";
import { beginWork, endWork } from "../context/journal.ts";
import { bugOf } from "../model/bug.ts";
import { BugFixError, TestExecutionError } from "../model/errors.ts";
import type { TestCase, TestRun } from "../model/test_case.ts";
import type { FixResult } from "../model/types.ts";
import { objectionTo, someOf } from "../model/verdict.ts";
import { noteHistory, restoreHistory } from "../repo/history.ts";
import type { Checkpoint } from "../repo/workspace.ts";
import { runTestsCleanly } from "../runners/run_tests.ts";
import type { TestRunner } from "../runners/runner.ts";
import { runFixer } from "./fixer.ts";
import { protectionFor } from "./protection.ts";

/** What came of an attempt. A verified fix is in the work tree, and has the run that showed it. */
export interface FixOutcome {
  result: FixResult;
  verifiedBy?: TestRun;
}

/** The test to mend, and how all of them stood before. */
export interface FixTask {
  runner: TestRunner;
  target: TestCase;
  before: TestRun;
}

type FixVerdict = { files: string[]; after: TestRun } | { objection: string };

/** Runs the fixer, then restores ignored files and git's history. Returns the reason to reject its work, if any. */
async function runFixerAndTidy(
  context: RepoContext,
  target: TestCase,
  start: Checkpoint,
  logName: string,
): Promise<string | undefined> {
  const { project, workspace, say } = context;
  const history = await noteHistory(workspace.git, start.head);
  const moveIgnoredBack = workspace.watchIgnored();
  let objection: string | undefined;

  try {
    objection = await runFixer(context, bugOf(target, project.repoRoot), logName);
  } finally {
    const moved = await moveIgnoredBack();
    if (moved.length > 0) objection ??= `the fixer moved ignored files, which have been put back: ${someOf(moved)}`;
    const historyObjection = await restoreHistory(workspace.git, history, say);
    objection ??= historyObjection;
  }

  return objection;
}

async function fixAndJudge(
  context: RepoContext,
  task: FixTask,
  start: Checkpoint,
  logName: string,
): Promise<FixVerdict> {
  const { project, workspace, records, say } = context;
  const { runner, target, before } = task;
  const isProtected = protectionFor(project, runner.testPath, before);
  const foreign = new Set(workspace.changesOutsideSnapshots());
  const objection = await runFixerAndTidy(context, target, start, logName);
  await workspace.look();
  const unreachable = workspace.changesOutsideSnapshots().filter((path) => !foreign.has(path));
  if (unreachable.length > 0) {
    throw new BugFixError(
      `the fixer made changes that can be neither committed nor rolled back: ${someOf(unreachable)}`,
      "review and clean them by hand: they are in other repositories, or have names that are not UTF-8",
    );
  }

  if (objection) return { objection: objection };

  await workspace.restoreGit(start);
  const fix = await workspace.snapshotOfFix();
  const paths = await workspace.store.changedPaths(start.files, fix);
  const fromRoot = (path: string): string => relative(project.repoRoot, join(workspace.git.top, path));
  const files = paths.map(fromRoot);
  const touched = files.filter(isProtected);
  if (touched.length > 0) return { objection: `the fixer touched protected files: ${someOf(touched)}` };

  const masked = paths.filter((path) => workspace.isMasked(path)).map(fromRoot);
  if (masked.length > 0) {
    return { objection: `the fixer touched files marked assume-unchanged or skip-worktree: ${someOf(masked)}` };
  }

  const ignored = workspace.excludeIgnored().map(fromRoot);
  if (ignored.length > 0) say(`  note: git ignores these new files, so no commit will hold them: ${someOf(ignored)}`);
  if (files.length === 0) return { objection: "the fixer changed nothing" };

  await workspace.undoSeenChanges(fix, () => records.newPatch(`${logName}.caches`));
  say(`  verifying the change to ${someOf(files)}`);

  try {
    const after = await runTestsCleanly(context, runner, logName);
    const objection = objectionTo(target, before, after);
    return objection ? { objection } : { files, after };
  } catch (error) {
    if (!(error instanceof TestExecutionError)) throw error;
    return { objection: `after the fix, ${error.message}` };
  }
}

/** Returns the patch that holds the attempt, if it changed anything. */
async function rollBack(context: RepoContext, start: Checkpoint, logName: string): Promise<string | undefined> {
  const { project, workspace, records } = context;
  await workspace.git.restoreHead(start.head);
  const [patch] = await workspace.restoreFiles(start.files, () => records.newPatch(logName));

  // The index comes last: a fixer that was killed may have left it locked.
  const shown = patch && records.show(patch);
  await workspace.restoreGit(start).catch((error) => {
    if (shown) context.say(`  the files are rolled back, but not the index; the attempt is saved in ${shown}`);
    throw error;
  });
  endWork(project.repoRoot);
  return shown;
}

/** Has the fixer try one bug. Unless its fix is verified, the repository is as before when this returns or throws. */
export async function attemptFix(context: RepoContext, task: FixTask): Promise<FixOutcome> {
  const { project: { repoRoot }, workspace, records, say } = context;
  const { name, message } = task.target;
  const logName = records.newLogName(name);
  const log = records.show(records.path(`${logName}.log`));
  const start = await workspace.checkpoint();
  records.log(logName, `test: ${name}\nerror: ${message}`);
  say(`  log: ${log}`);
  beginWork(repoRoot, {
    activity: `fixing ${name}`,
    commit: start.head.commit,
    verified: start.files,
    snapshot: start.files,
  });
  let judgement: FixVerdict;

  try {
    judgement = await fixAndJudge(context, task, start, logName);
  } catch (error) {
    const patch = await rollBack(context, start, logName);
    if (patch) say(`  rolled back; the attempt is saved in ${patch}`);
    throw error;
  }

  if ("objection" in judgement) {
    const patch = await rollBack(context, start, logName);
    records.log(logName, `not fixed: ${judgement.objection}`);
    return { result: { success: false, status: "failed", error: judgement.objection, patch, log } };
  }

  endWork(repoRoot);
  records.log(logName, `verified: ${judgement.files.join(", ")}`);
  return { result: { success: true, status: "fixed", files: judgement.files, log }, verifiedBy: judgement.after };
}
