import { resolve } from "node:path";
import { displayPath } from "../../base/files.ts";
import { Lock } from "../../suite/lock.ts";
import type { RepoContext, TestContext } from "../context/context.ts";
import { refusingAs, TestExecutionError } from "../model/errors.ts";
import { runOf, type TestRun } from "../model/test_case.ts";
import { TestInvocation } from "./invocation.ts";
import type { TestRunner } from "./runner.ts";

/** Runs the tests once, logging to `logName`. A run that tested nothing, or cannot be believed, throws. */
export function runTests(context: TestContext, runner: TestRunner, logName: string): Promise<TestRun> {
  const { repoRoot, config: { lock } } = context.project;
  return refusingAs(TestExecutionError, async () => {
    using _lock = runner.takesSuiteLock ? undefined : Lock.take(resolve(repoRoot, lock.path), lock);
    const invocation = new TestInvocation(context, logName);
    const cases = await runner.run(invocation);
    if (cases.some(({ status }) => status !== "skipped")) return runOf(cases);

    const what = cases.length > 0 ? "every test was skipped" : "no tests were found";
    throw invocation.error(
      `${what} in ${displayPath(runner.testPath, repoRoot)}`,
      "check the test path and the runner",
    );
  });
}

/** Runs the tests, then undoes what they did to the repository, so that none of it is taken for part of a fix. */
export async function runTestsCleanly(context: RepoContext, runner: TestRunner, logName: string): Promise<TestRun> {
  const { workspace, records, say } = context;
  const before = await workspace.checkpoint();

  try {
    return await runTests(context, runner, logName);
  } finally {
    await workspace.look();
    workspace.noteTestOutput();
    const moved = await workspace.restoreGit(before);
    if (moved) say(`  HEAD moved to ${moved.commit.slice(0, 10)} while the tests ran, and was put back`);
    const [patch] = await workspace.undoSeenChanges(before.files, () => records.newPatch(`${logName}.leftovers`));
    if (patch) say(`  files that changed while the tests ran were put back; a copy is in ${records.show(patch)}`);
  }
}
