// What the exported classes do. They load this only when they are used.
import { join } from "node:path";
import type { Project } from "../config/types.ts";
import { commitFiles } from "./committing/commit.ts";
import { commitMessage } from "./committing/message.ts";
import { type LoopObserver, withRepoContext, withTestContext } from "./context/context.ts";
import { projectWith } from "./context/settings.ts";
import { attemptFix } from "./fixing/attempt.ts";
import { fixerCommand } from "./fixing/fixer.ts";
import { runLoop } from "./loop/loop.ts";
import { CommitError, ConfigurationError, refusingAs } from "./model/errors.ts";
import { failuresOf, type TestCase, type TestRun } from "./model/test_case.ts";
import type { AttemptResult, BugInfo, CommitResult, ExecuteOptions, ExecutionResult, Settings } from "./model/types.ts";
import { statusAfter } from "./model/verdict.ts";
import { chooseRunner } from "./runners/choice.ts";
import { runTests } from "./runners/run_tests.ts";
import type { ProjectRunner } from "./runners/runner.ts";
import { Tester } from "./runners/tester.ts";
import { BugReport } from "./source/bug.ts";
import { SourceTree } from "./source/source_tree.ts";

/** What a class was constructed with. */
export interface ApiOptions {
  projectRoot?: string;
  settings: Settings;
}

const SILENT: LoopObserver = { say: () => {} };

/** The files that `fixBug` changed for a bug, and the fixer that did it. */
const fixes = new WeakMap<BugInfo, { files: string[]; fixerCmd: string[] }>();

/** The test that `findBugs` made each bug from. A package that did not compile cannot be told from the bug alone. */
const origins = new WeakMap<BugInfo, TestCase>();

function projectOf({ projectRoot = Deno.cwd(), settings }: ApiOptions, more: Settings = {}): Project {
  return projectWith({ cwd: projectRoot }, settings, more);
}

function load(scope: ApiOptions, more?: Settings): Promise<Project> {
  return refusingAs(ConfigurationError, () => projectOf(scope, more));
}

function testOnce(project: Project): Promise<{ run: TestRun; runner: ProjectRunner }> {
  return withTestContext(project, SILENT, async (context) => {
    const runner = chooseRunner(project);
    return { runner, run: await runTests(context, runner, context.records.newLogName("tests"), runner.testPath) };
  });
}

function passes(bug: BugInfo, run: TestRun): boolean {
  const { testName: name, testFile } = bug;
  const file = run.has(`\0${name}`) ? "" : testFile;
  const test: TestCase = { name, file, status: "failed", message: "", traceback: "", isWholeFile: name === testFile };
  return statusAfter(origins.get(bug) ?? test, new Map(), run) === "passed";
}

/** See `BugFinder.findBugs`. */
export async function findBugs(scope: ApiOptions, testPath?: string): Promise<BugInfo[]> {
  const project = await load(scope, { testPath });
  const { run, runner } = await testOnce(project);
  const report = new BugReport(run, new SourceTree(project.repoRoot), runner.tool.rerunCommand);

  return failuresOf(run).map((test) => {
    const bug = report.bugOf(test);
    origins.set(bug, test);
    return bug;
  });
}

/** See `BugFixCoordinator.verifyFix`. */
export async function verifyFix(scope: ApiOptions, bug: BugInfo, testPath?: string): Promise<boolean> {
  return passes(bug, (await testOnce(await load(scope, { testPath }))).run);
}

/** See `BugFixCoordinator.fixBug`. */
export async function fixBug(scope: ApiOptions, bug: BugInfo): Promise<AttemptResult> {
  const project = await load(scope);
  const fixerCmd = fixerCommand(project);
  const result = await withRepoContext<AttemptResult["result"]>(project, SILENT, async (context) => {
    const tester = await Tester.open(context, chooseRunner(project));
    const logName = context.records.newLogName("tests");
    const before = await tester.runAll(logName);

    const target = failuresOf(before).find(({ name, file }) =>
      name === bug.testName && [bug.testFile, ""].includes(file)
    );
    if (!target && passes(bug, before)) return { success: true, status: "cured" };
    if (!target) return { success: false, status: "failed", error: `the test ${bug.testName} did not run` };
    if ((await tester.confirm([target], before, logName)).length === 0) {
      return { success: false, status: "skipped", error: `the test ${bug.testName} is flaky` };
    }

    const report = new BugReport(before, new SourceTree(project.repoRoot), tester.runner.tool.rerunCommand);
    return (await attemptFix(context, { tester, target, before, report, attempts: [] })).result;
  });
  fixes.set(bug, { files: result.files ?? [], fixerCmd });
  return { success: result.success, result, error: result.error ?? null };
}

/** See `CommitManager.commitBatch`. */
export async function commit(scope: ApiOptions, bugs: readonly BugInfo[], ownMessage?: string): Promise<CommitResult> {
  const project = await load(scope);
  const known = bugs.flatMap((bug) => fixes.get(bug) ?? []);
  const message = ownMessage ?? commitMessage(bugs, known[0]?.fixerCmd);
  return await withRepoContext(project, SILENT, async (context) => {
    const { git } = context.workspace;
    const branch = (await git.head()).ref?.replace(/^refs\/heads\//, "") ?? null;
    const byHand = known.length < bugs.length
      ? await git.list("diff", "--name-only", "--no-renames", "HEAD", "--")
      : [];
    const files = [...known.flatMap((fix) => fix.files), ...byHand.map((path) => join(git.top, path))];

    try {
      return { success: true, commitHash: await commitFiles(context, files, message), branch, message, error: null };
    } catch (error) {
      if (!(error instanceof CommitError)) throw error;
      return { success: false, commitHash: null, branch, message, error: `${error.message}\nfix: ${error.fix}` };
    }
  });
}

/** See `ContinuousBugFixer.execute`. */
export function execute(scope: ApiOptions, { signal, ...settings }: ExecuteOptions): Promise<ExecutionResult> {
  return runLoop(() => projectOf(scope, settings), { ...SILENT, signal });
}
