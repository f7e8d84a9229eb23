import { Refusal } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import { count, indent } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import { requireIdentity } from "./commit.ts";
import { ConfigurationError, refusingAs } from "./errors.ts";
import { fixerCommand } from "./fixer.ts";
import { Iteration } from "./iteration.ts";
import { Ledger } from "./ledger.ts";
import { chooseRunner } from "./runners/choice.ts";
import { REPORT, TEST_PATH } from "./runners/runner.ts";
import { type Observer, type Session, withSession } from "./session.ts";
import { failuresOf } from "./test_case.ts";
import { runTestsCleanly } from "./testing.ts";
import type { ExecutionResult } from "./types.ts";

async function requireCleanTree({ workspace }: Session): Promise<void> {
  const lines = await workspace.uncommitted();
  if (lines.length === 0) return;
  const shown = [...lines.slice(0, 10), ...lines.length > 10 ? [`… and ${lines.length - 10} more`] : []];
  throw new ConfigurationError(
    `the work tree is dirty, and uncommitted changes could not be told from a fix:\n${indent(shown.join("\n"), "  ")}`,
    "commit them, ignore them, or set them aside with `git stash -u`",
  );
}

/** Tells whether the tests pass in the end. */
async function iterate(session: Session, ledger: Ledger): Promise<boolean> {
  const { project, workspace, records, guarded, say } = session;
  const { maxIterations, autoCommit, testCmd, testPath } = project.config.continuousBugFix;
  await requireCleanTree(session);
  if (autoCommit) await requireIdentity(workspace.git);
  const runner = chooseRunner(project);
  if (testPath !== undefined && testCmd.join().includes(REPORT) && !testCmd.join().includes(TEST_PATH)) {
    say(`note: test_cmd has no ${TEST_PATH}, so the test path does not narrow what it runs`);
  }
  for (let number = 1;; number++) {
    say(`iteration ${number}: running ${runner.name} on ${displayPath(runner.testPath, project.repoRoot)}`);
    const run = await runTestsCleanly(session, runner, records.newStem("tests"));
    if (number === 1 && guarded.noKernelGuard) say(`  the guard is in portable mode: ${guarded.noKernelGuard}`);
    say(`  ${count(run.size, "test")}, ${failuresOf(run).length} failing`);
    const iteration = new Iteration(session, runner, ledger, run);
    if (!await iteration.work()) return iteration.isGreen;
    if (number < maxIterations) continue;
    if (!iteration.isGreen) say(`stopping at the limit of ${count(maxIterations, "iteration")}`);
    return iteration.isGreen;
  }
}

/** Finds, fixes, verifies and commits. Errors and interruptions are part of the result, with what was done by then. */
export async function runLoop(load: () => Project, observer: Observer): Promise<ExecutionResult> {
  const ledger = new Ledger();
  const { signal } = observer;
  try {
    const project = await refusingAs(ConfigurationError, load);
    fixerCommand(project);
    return ledger.result(await withSession(project, observer, (session) => iterate(session, ledger)));
  } catch (error) {
    const result = ledger.result(false);
    if (error instanceof Refusal) {
      return { ...result, error: `${error.message}\nfix: ${error.fix}`, errorType: error.name };
    }
    if (signal?.aborted && error === signal.reason) return { ...result, error: "the run was interrupted" };
    throw error;
  }
}
