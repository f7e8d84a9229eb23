/** One test in a report. */
export interface TestCase {
  name: string;
  /** Relative to the repo root; empty if the report does not tell. */
  file: string;
  line?: number;
  /** For a test that has steps but no traceback: the line of the step that failed. */
  failedAt?: number;
  status: "passed" | "failed" | "skipped";
  message: string;
  traceback: string;
  /** It stands for a whole file that could not be loaded, and is gone from the report once that can. */
  isWholeFile?: boolean;
  /** What loads or compiles as one, where that is more than a file. `*` is the whole project. */
  unit?: string;
  /** How its runner names it on the command line. */
  selector?: string;
  /** It failed only because one of its steps did. */
  failsThroughStep?: boolean;
}

/** The tests of one run, by their id. */
export type TestRun = ReadonlyMap<string, TestCase>;

/** A key that identifies a test across runs. */
export function idOf({ file, name }: TestCase): string {
  return `${file}\0${name}`;
}

/** A list of tests as a run. Those of one name are numbered, so that none hides another. */
export function runOf(cases: readonly TestCase[]): TestRun {
  const run = new Map<string, TestCase>();

  for (const original of cases) {
    let test = original;

    for (let number = 2; run.has(idOf(test)); number++) test = { ...original, name: `${original.name} #${number}` };
    run.set(idOf(test), test);
  }

  return run;
}

/** The failures that are bugs of their own. */
export function failuresOf(run: TestRun): TestCase[] {
  return [...run.values()].filter(({ status, failsThroughStep }) => status === "failed" && !failsThroughStep);
}

/** Whether `test` is a step or subtest of `parent`. */
export function isStepOf(test: TestCase, parent: TestCase): boolean {
  return test.file === parent.file && test.name.startsWith(`${parent.name} > `);
}

/** What badguys, pytest, unittest, vitest and jest say of a test that passes though it is marked as a known failure. */
const STALE_MARK =
  /^(?:\w+: )?(?:the test passed, but is marked xfail|\[XPASS\(strict\)\]|Unexpected success$|Expect test to fail$|Failing test passed even though)/;

/** Whether a test fails only because its known bug is gone. */
export function hasStaleMark({ message }: TestCase): boolean {
  return STALE_MARK.test(message);
}
