import type { Project } from "../../config/types.ts";
import type { TestContext } from "../context/context.ts";
import type { TestCase } from "../model/test_case.ts";
import type { SourceTree } from "../source/source_tree.ts";
import type { TestInvocation } from "./invocation.ts";

/** What the tests say of themselves, beyond their report. Paths are absolute. */
export interface Declarations {
  /** Whether a test names this file, or a folder above it, as its input. */
  isData(path: string): boolean;
  /** The tests that the loop never runs, because they commit. */
  commitTests: { name: string; file: string }[];
}

/** A test tool's commands, for one project. */
export interface TestTool {
  /** Runs the tests at `invocation.path`, and returns every case that was reported. */
  run(invocation: TestInvocation): Promise<TestCase[]>;
  /** Runs these tests, and as few others as it can. Absent if the command cannot be narrowed. */
  runOnly?(invocation: TestInvocation, tests: readonly TestCase[]): Promise<TestCase[]>;
  /** Reads what the tests declare, at least those at `paths`. */
  readDeclarations?(context: TestContext, paths: readonly string[]): Promise<Declarations>;
  /** The command with which a person would run this test. */
  rerunCommand(test: TestCase): string[];
}

/** What a runner may look at to know a project. */
export interface ProjectFiles {
  project: Project;
  tree: SourceTree;
}

/** What the loop knows about one test tool. Each is an entry of `RUNNERS` in table.ts. */
export interface RunnerKind {
  /** The word in `test_cmd` by which `runner = "auto"` knows this tool. */
  program?: string;
  /** Whether the tool would run this file, whose path is relative to the repo root. */
  isTest(file: string, files: ProjectFiles): boolean;
  /** Whether `runner = "auto"` may take this tool for a project that has such tests. */
  isUsed(files: ProjectFiles): boolean;
  /** Files in the repo root that speak for this tool when several have tests. */
  manifests?: readonly string[];
  /** When several tools have tests, the highest rank wins. By default 0. */
  rank?: number;
  /** Whether the tool takes the suite's lock itself, so that the loop must leave it free. */
  takesSuiteLock?: boolean;
  /** Whether it reads the JUnit of a `test_cmd` that places `{{report}}`. Otherwise the runner `junit` does. */
  readsJunit?: boolean;
  /** Where the tests are when `test_path` is not set. By default, anywhere in the repo. */
  defaultPath?(project: Project): string;
  /** `testCmd` is empty unless the user set one. */
  create(testCmd: readonly string[], files: ProjectFiles): TestTool;
}

/** A test tool, set up for one project. Paths are absolute. */
export interface ProjectRunner {
  name: string;
  tool: TestTool;
  /** Where bugs are looked for. */
  testPath: string;
  /** What must still pass after a fix. These cover the test path. */
  verifyPaths: string[];
  /** The test files that lie outside those, relative to the repo root. */
  unchecked: string[];
  takesSuiteLock: boolean;
}
