import type { RepoContext } from "../context/context.ts";
import { TestExecutionError } from "../model/errors.ts";
import { idOf, type TestCase, type TestRun } from "../model/test_case.ts";
import { statusAfter } from "../model/verdict.ts";
import { UntrustedRunError } from "./invocation.ts";
import { runTestsCleanly, type TestsToRun } from "./run_tests.ts";
import type { Declarations, ProjectRunner } from "./runner.ts";

/** Naming more tests than this on a command line saves little. */
const MOST_SELECTED = 100;

/** Runs a project's tests, all or some, and remembers which of them cannot be trusted. */
export class Tester {
  readonly #flaky = new Map<string, TestCase>();
  /** Tests that fail only among the others, or that the runner cannot pick out. */
  readonly #needCompany = new Set<string>();

  private constructor(
    private readonly context: RepoContext,
    readonly runner: ProjectRunner,
    readonly declared?: Declarations,
  ) {}

  static async open(context: RepoContext, runner: ProjectRunner): Promise<Tester> {
    return new Tester(context, runner, await runner.tool.readDeclarations?.(context, runner.verifyPaths));
  }

  /** The tests that have both passed and failed on the same files. */
  get flaky(): TestCase[] {
    return [...this.#flaky.values()];
  }

  isFlaky(test: TestCase): boolean {
    return this.#flaky.has(idOf(test));
  }

  noteFlaky(test: TestCase): void {
    if (!this.isFlaky(test)) this.context.say(`  flaky: ${test.name} both passed and failed on the same files`);
    this.#flaky.set(idOf(test), test);
  }

  run(selection: TestsToRun, logName: string): Promise<TestRun> {
    return runTestsCleanly(this.context, this.runner, logName, selection);
  }

  /** Runs all that must still pass after a fix. */
  async runAll(logName: string): Promise<TestRun> {
    const runs: TestRun[] = [];
    for (const path of this.runner.verifyPaths) runs.push(await this.run(path, logName));
    return new Map(runs.flatMap((run) => [...run]));
  }

  /** Runs just these tests of an earlier run. Undefined if that cannot be done, or would not show how they stand. */
  async runAlone(tests: readonly TestCase[], earlier: TestRun, logName: string): Promise<TestRun | undefined> {
    const isPossible = this.runner.tool.runOnly && tests.length <= MOST_SELECTED &&
      tests.every((test) => (test.file || test.unit) && !this.#needCompany.has(idOf(test)));
    if (!isPossible) return undefined;

    try {
      const run = await this.run(tests, logName);
      return tests.every((test) => ["passed", "failed"].includes(statusAfter(test, earlier, run))) ? run : undefined;
    } catch (error) {
      if (error instanceof TestExecutionError && !(error instanceof UntrustedRunError)) return undefined;
      throw error;
    }
  }

  /** Whether a test passes in one more run. */
  async passes(test: TestCase, earlier: TestRun, logName: string): Promise<boolean> {
    const run = await this.runAlone([test], earlier, logName) ?? await this.runAll(logName);
    return statusAfter(test, earlier, run) === "passed";
  }

  /** Runs failed tests again, and returns those that pass now. */
  async passingAmong(failures: readonly TestCase[], earlier: TestRun, logName: string): Promise<TestCase[]> {
    const passingIn = (run: TestRun, tests: readonly TestCase[]): TestCase[] =>
      tests.filter((test) => statusAfter(test, earlier, run) === "passed");

    const alone = await this.runAlone(failures, earlier, logName);
    if (!alone) return passingIn(await this.runAll(logName), failures);

    // One that passes alone may depend on the others. It has to fail twice in a row among them.
    const doubtful = passingIn(alone, failures);
    const passing = new Set<TestCase>();

    for (let round = 0; round < 2 && passing.size < doubtful.length; round++) {
      for (const test of passingIn(await this.runAll(logName), doubtful)) passing.add(test);
    }

    for (const test of doubtful) if (!passing.has(test)) this.#needCompany.add(idOf(test));
    return [...passing];
  }

  /** Runs failed tests again, and returns those that still do not pass. The rest are flaky. */
  async confirm(failures: readonly TestCase[], earlier: TestRun, logName: string): Promise<TestCase[]> {
    const open = failures.filter((test) => !this.isFlaky(test));
    if (open.length > 0) {
      for (const test of await this.passingAmong(open, earlier, logName)) this.noteFlaky(test);
    }

    return open.filter((test) => !this.isFlaky(test));
  }
}
