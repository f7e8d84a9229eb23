import { resolve } from "node:path";
import { displayPath } from "../base/files.ts";
import { Lock } from "../suite/lock.ts";
import { refusingAs, TestExecutionError } from "./errors.ts";
import { type Runner, Trial } from "./runners/runner.ts";
import type { Bench, Session } from "./session.ts";
import { runOf, type TestRun } from "./test_case.ts";

/** Runs the tests once, logging to `stem`. A run that tested nothing, or cannot be believed, throws. */
export function runTests(bench: Bench, runner: Runner, stem: string): Promise<TestRun> {
  const { repoRoot, config: { lock } } = bench.project;
  return refusingAs(TestExecutionError, async () => {
    using _lock = runner.name === "badguys" ? undefined : Lock.take(resolve(repoRoot, lock.path), lock);
    const trial = new Trial(bench, stem);
    const cases = await runner.run(trial);
    if (cases.some(({ status }) => status !== "skipped")) return runOf(cases);
    const what = cases.length > 0 ? "every test was skipped" : "no tests were found";
    throw trial.error(`${what} in ${displayPath(runner.testPath, repoRoot)}`, "check the test path and the runner");
  });
}

/** The same, and then undoes what the tests did to the repository, so that none of it passes for part of a fix. */
export async function runTestsCleanly(session: Session, runner: Runner, stem: string): Promise<TestRun> {
  const { workspace, records, say } = session;
  const before = await workspace.checkpoint();
  try {
    return await runTests(session, runner, stem);
  } finally {
    await workspace.noteLitter();
    const moved = await workspace.restoreGit(before);
    if (moved) say(`  HEAD moved to ${moved.commit.slice(0, 10)} while the tests ran, and was put back`);
    const [patch] = await workspace.restoreFiles(before.files, () => records.newPatch(`${stem}.leftovers`));
    if (patch) say(`  files that changed while the tests ran were put back; a copy is in ${records.show(patch)}`);
  }
}
