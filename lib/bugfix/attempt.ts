import { join, relative } from "node:path";
import { bugOf } from "./bug.ts";
import { BugFixError, TestExecutionError } from "./errors.ts";
import { runFixer } from "./fixer.ts";
import { noteHistory, restoreHistory } from "./history.ts";
import { beginWork, endWork } from "./journal.ts";
import { protectionFor } from "./protection.ts";
import type { Runner } from "./runners/runner.ts";
import type { Session } from "./session.ts";
import type { TestCase, TestRun } from "./test_case.ts";
import { runTestsCleanly } from "./testing.ts";
import type { FixResult } from "./types.ts";
import { objectionTo, someOf } from "./verdict.ts";
import type { Checkpoint } from "./workspace.ts";

/** What came of an attempt. A verified fix is in the work tree, and has the run that showed it. */
export interface Attempt {
  result: FixResult;
  verifiedBy?: TestRun;
}

/** The test to mend, and how all of them stood before. */
export interface Task {
  runner: Runner;
  target: TestCase;
  before: TestRun;
}

type Judgement = { files: string[]; after: TestRun } | { objection: string };

/** Runs the fixer, and puts back what no snapshot holds. Returns why its work does not count, if it does not. */
async function runFixerAndTidy(
  session: Session,
  target: TestCase,
  start: Checkpoint,
  stem: string,
): Promise<string | undefined> {
  const { project, workspace, say } = session;
  const history = await noteHistory(workspace.git, start.head);
  const moveIgnoredBack = workspace.watchIgnored();
  let mishap: string | undefined;
  try {
    mishap = await runFixer(session, bugOf(target, project.repoRoot), stem);
  } finally {
    const moved = await moveIgnoredBack();
    if (moved.length > 0) mishap ??= `the fixer moved ignored files, which have been put back: ${someOf(moved)}`;
    const mixUp = await restoreHistory(workspace.git, history, say);
    mishap ??= mixUp;
  }
  return mishap;
}

async function fixAndJudge(session: Session, task: Task, start: Checkpoint, stem: string): Promise<Judgement> {
  const { project, workspace, records, say } = session;
  const { runner, target, before } = task;
  const isProtected = protectionFor(project, runner.testPath, before);
  const foreign = new Set(await workspace.beyondSnapshot());
  const mishap = await runFixerAndTidy(session, target, start, stem);
  const unreachable = (await workspace.beyondSnapshot()).filter((path) => !foreign.has(path));
  if (unreachable.length > 0) {
    throw new BugFixError(
      `the fixer made changes that can be neither committed nor rolled back: ${someOf(unreachable)}`,
      "review and clean them by hand: they are in other repositories, or have names that are not UTF-8",
    );
  }
  if (mishap) return { objection: mishap };
  await workspace.restoreGit(start);
  const fix = await workspace.snapshotOfFix();
  const paths = await workspace.git.changedPaths(start.files, fix);
  const fromRoot = (path: string): string => relative(project.repoRoot, join(workspace.git.top, path));
  const files = paths.map(fromRoot);
  const touched = files.filter(isProtected);
  if (touched.length > 0) return { objection: `the fixer touched protected files: ${someOf(touched)}` };
  const masked = paths.filter((path) => workspace.isMasked(path)).map(fromRoot);
  if (masked.length > 0) {
    return { objection: `the fixer touched files marked assume-unchanged or skip-worktree: ${someOf(masked)}` };
  }
  const ignored = (await workspace.spareIgnored()).map(fromRoot);
  if (ignored.length > 0) say(`  note: git ignores these new files, so no commit will hold them: ${someOf(ignored)}`);
  if (files.length === 0) return { objection: "the fixer changed nothing" };
  await workspace.restoreFiles(fix, () => records.newPatch(`${stem}.caches`));
  say(`  verifying the change to ${someOf(files)}`);
  try {
    const after = await runTestsCleanly(session, runner, stem);
    const objection = objectionTo(target, before, after);
    return objection ? { objection } : { files, after };
  } catch (error) {
    if (!(error instanceof TestExecutionError)) throw error;
    return { objection: `after the fix, ${error.message}` };
  }
}

/** Returns the patch that holds the attempt, if it changed anything. */
async function rollBack(session: Session, start: Checkpoint, stem: string): Promise<string | undefined> {
  const { project, workspace, records } = session;
  await workspace.git.restoreHead(start.head);
  const [patch] = await workspace.restoreFiles(start.files, () => records.newPatch(stem));
  // The index comes last: a fixer that was killed may have left it locked.
  const shown = patch && records.show(patch);
  await workspace.restoreGit(start).catch((error) => {
    if (shown) session.say(`  the files are rolled back, but not the index; the attempt is saved in ${shown}`);
    throw error;
  });
  endWork(project.repoRoot);
  return shown;
}

/** Has the fixer try one bug. Unless its fix is verified, the repository is as before when this returns or throws. */
export async function attemptFix(session: Session, task: Task): Promise<Attempt> {
  const { project: { repoRoot }, workspace, records, say } = session;
  const { name, message } = task.target;
  const stem = records.newStem(name);
  const log = records.show(records.path(`${stem}.log`));
  const start = await workspace.checkpoint();
  records.log(stem, `test: ${name}\nerror: ${message}`);
  say(`  log: ${log}`);
  beginWork(repoRoot, { activity: `fixing ${name}`, commit: start.head.commit, verified: start.files });
  let judgement: Judgement;
  try {
    judgement = await fixAndJudge(session, task, start, stem);
  } catch (error) {
    const patch = await rollBack(session, start, stem);
    if (patch) say(`  rolled back; the attempt is saved in ${patch}`);
    throw error;
  }
  if ("objection" in judgement) {
    const patch = await rollBack(session, start, stem);
    records.log(stem, `not fixed: ${judgement.objection}`);
    return { result: { success: false, status: "failed", error: judgement.objection, patch, log } };
  }
  endWork(repoRoot);
  records.log(stem, `verified: ${judgement.files.join(", ")}`);
  return { result: { success: true, status: "fixed", files: judgement.files, log }, verifiedBy: judgement.after };
}
