import { resolve } from "node:path";
import { displayPath } from "../../base/files.ts";
import { Lock } from "../../suite/lock.ts";
import type { RepoContext, TestContext } from "../context/context.ts";
import { refusingAs, TestExecutionError } from "../model/errors.ts";
import { withoutColours } from "../model/message.ts";
import { runOf, type TestCase, type TestRun } from "../model/test_case.ts";
import { TestInvocation } from "./invocation.ts";
import type { ProjectRunner } from "./runner.ts";

/** The tests at an absolute path, or just these. */
export type TestsToRun = string | readonly TestCase[];

function plain(test: TestCase): TestCase {
  return { ...test, message: withoutColours(test.message).trim(), traceback: withoutColours(test.traceback) };
}

/** Runs tests once, logging to `logName`. A run that tested nothing, or cannot be believed, throws. */
export function runTests(
  context: TestContext,
  runner: ProjectRunner,
  logName: string,
  selection: TestsToRun,
): Promise<TestRun> {
  const { repoRoot, config: { lock } } = context.project;
  const isPath = typeof selection === "string";

  return refusingAs(TestExecutionError, async () => {
    using _lock = runner.takesSuiteLock ? undefined : Lock.take(resolve(repoRoot, lock.path), lock);
    const invocation = new TestInvocation(context, logName, isPath ? selection : runner.testPath);
    const cases = await (isPath ? runner.tool.run(invocation) : runner.tool.runOnly!(invocation, selection));
    if (cases.some(({ status }) => status !== "skipped")) return runOf(cases.map(plain));

    const what = cases.length > 0 ? "every test was skipped" : "no tests were found";
    throw invocation.error(
      `${what} in ${displayPath(invocation.path, repoRoot)}`,
      "check the test path and the runner",
    );
  });
}

/** Runs tests, then undoes what they did to the repository, so that none of it is taken for part of a fix. */
export async function runTestsCleanly(
  context: RepoContext,
  runner: ProjectRunner,
  logName: string,
  selection: TestsToRun,
): Promise<TestRun> {
  const { workspace, records, say } = context;
  const before = await workspace.checkpoint();

  try {
    return await runTests(context, runner, logName, selection);
  } finally {
    await workspace.look();
    const isNews = workspace.noteTestOutput();
    const moved = await workspace.restoreGit(before);
    if (moved) say(`  HEAD moved to ${moved.commit.slice(0, 10)} while the tests ran, and was put back`);

    const [patch] = await workspace.undoSeenChanges(before.files, () => records.newPatch(`${logName}.leftovers`));
    if (patch && isNews) {
      say(`  files that changed while the tests ran were put back; a copy is in ${records.show(patch)}`);
    }
  }
}
