import type { Project } from "../../config/types.ts";
import type { TestCase } from "../model/test_case.ts";
import type { TestInvocation } from "./invocation.ts";

/** Runs the tests once, and returns every case that was reported. */
export type RunTests = (invocation: TestInvocation) => Promise<TestCase[]>;

/** What the loop knows about one test tool. Each is an entry of `RUNNERS` in table.ts. */
export interface RunnerKind {
  /** The word in `test_cmd` by which `runner = "auto"` knows this tool. */
  program?: string;
  /** Whether the tool takes the suite's lock itself, so that the loop must leave it free. */
  takesSuiteLock?: boolean;
  /** Where the tests are when `test_path` is not set. By default, in `tests`. */
  defaultPath?(project: Project): string;
  /** Whether the command finds its own tests, so that the default path need not exist. */
  findsOwnTests?(testCmd: readonly string[]): boolean;
  /** Throws if the tool cannot work with this `test_cmd`. */
  checkCommand?(testCmd: readonly string[]): void;
  /** `testPath` is absolute, and `testCmd` is empty unless the user set one. */
  create(testPath: string, testCmd: readonly string[]): RunTests;
}

/** A test tool, set up for one project. */
export interface TestRunner {
  name: string;
  /** Absolute. */
  testPath: string;
  takesSuiteLock: boolean;
  run: RunTests;
}
