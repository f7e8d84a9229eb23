import { Refusal } from "../../base/errors.ts";
import { displayPath } from "../../base/files.ts";
import { count, indent } from "../../base/text.ts";
import type { Project } from "../../config/types.ts";
import { requireIdentity } from "../committing/commit.ts";
import { type LoopObserver, type RepoContext, withRepoContext } from "../context/context.ts";
import { fixerCommand } from "../fixing/fixer.ts";
import { ConfigurationError, refusingAs } from "../model/errors.ts";
import type { ExecutionResult } from "../model/types.ts";
import { someOf } from "../model/verdict.ts";
import { chooseRunner } from "../runners/choice.ts";
import { REPORT, TEST_PATH } from "../runners/invocation.ts";
import { Tester } from "../runners/tester.ts";
import { BugTracker } from "./bug_tracker.ts";
import { Iteration } from "./iteration.ts";

async function requireCleanTree({ workspace }: RepoContext): Promise<void> {
  const lines = await workspace.uncommitted();
  if (lines.length === 0) return;

  const shown = [...lines.slice(0, 10), ...lines.length > 10 ? [`… and ${lines.length - 10} more`] : []];
  throw new ConfigurationError(
    `the work tree is dirty, and uncommitted changes could not be told from a fix:\n${indent(shown.join("\n"), "  ")}`,
    "commit them, ignore them, or set them aside with `git stash -u`",
  );
}

/** Checks that the loop can work here, and says what it will not check. */
async function prepare(context: RepoContext): Promise<Tester> {
  const { project, workspace, say } = context;
  const { autoCommit, testCmd, testPath } = project.config.continuousBugFix;
  await requireCleanTree(context);
  if (autoCommit) await requireIdentity(workspace.git);

  const runner = chooseRunner(project);
  if (testPath !== undefined && testCmd.join().includes(REPORT) && !testCmd.join().includes(TEST_PATH)) {
    say(`note: test_cmd has no ${TEST_PATH}, so the test path does not narrow what it runs`);
  }

  if (runner.unchecked.length > 0) {
    say(`note: these tests are not checked, so a fix may break them: ${someOf(runner.unchecked)}`);
    say("  to have them checked, set continuous_bug_fix.verify_path to a folder that holds them too");
  }

  const tester = await Tester.open(context, runner);
  const leftOut = tester.declared?.commitTests.map(({ name }) => name) ?? [];
  if (leftOut.length > 0) {
    say(`note: tests that commit are left out, so they may fail now or after a fix: ${someOf(leftOut)}`);
    say("  to check them, run the suite yourself afterwards");
  }

  return tester;
}

/** Tells whether the tests pass in the end. */
async function iterate(context: RepoContext, tester: Tester, tracker: BugTracker): Promise<boolean> {
  const { project, guarded, say } = context;
  const { maxIterations } = project.config.continuousBugFix;
  const { name, testPath } = tester.runner;

  for (let number = 1;; number++) {
    say(`iteration ${number}: running ${name} on ${displayPath(testPath, project.repoRoot)}`);
    const iteration = new Iteration(context, tester, tracker);
    await iteration.findBugs();
    if (number === 1 && guarded.noKernelGuard) say(`  the guards are in portable mode: ${guarded.noKernelGuard}`);

    if (!await iteration.fixBugs()) return iteration.isGreen;
    if (number < maxIterations) continue;
    if (!iteration.isGreen) say(`stopping at the limit of ${count(maxIterations, "iteration")}`);
    return iteration.isGreen;
  }
}

/** Finds, fixes, verifies and commits. Errors and interruptions are part of the result, with what was done by then. */
export async function runLoop(load: () => Project, observer: LoopObserver): Promise<ExecutionResult> {
  const tracker = new BugTracker();
  const { signal } = observer;
  let tester: Tester | undefined;

  try {
    const project = await refusingAs(ConfigurationError, load);
    fixerCommand(project);

    const isGreen = await withRepoContext(project, observer, async (context) => {
      tester = await prepare(context);
      return await iterate(context, tester, tracker);
    });
    return tracker.result(isGreen, tester?.flaky);
  } catch (error) {
    const result = tracker.result(false, tester?.flaky);
    if (error instanceof Refusal) {
      return { ...result, error: `${error.message}\nfix: ${error.fix}`, errorType: error.name };
    }

    if (signal?.aborted && error === signal.reason) return { ...result, error: "the run was interrupted" };

    throw error;
  }
}
