import type { BugFixConfig } from "../../config/types.ts";

/** One failing test. Paths are relative to the project root. */
export interface BugInfo {
  /** The source file that most likely holds the bug; the test's own file if none can be told. */
  filePath: string;
  errorMessage: string;
  testName: string;
  /** Empty if the report does not tell. */
  testFile: string;
  /** The line in `filePath`, from 1. */
  lineNumber: number | null;
  traceback: string | null;
  /** The command that runs this test again, from the project root. */
  rerunCmd?: string[];
  /** The names of other failing tests that seem to have the same cause. */
  relatedTests?: string[];
  /** Source files that may hold the bug, likeliest first. */
  suspects?: string[];
}

/** An earlier try at a bug, as the fixer is told of it. */
export interface PreviousAttempt {
  /** Why it was not accepted. */
  error: string;
  files: string[];
  /** The file that holds its changes, if they were rolled back. */
  patch?: string;
  /** Whether its changes are still in the work tree, because they took the test further. */
  kept: boolean;
}

/** A test that both passed and failed on the same files. */
interface FlakyTest {
  testName: string;
  testFile: string;
  errorMessage: string;
}

/** What became of one bug. */
export interface FixResult {
  success: boolean;
  /** `cured` is a bug that the fix of another one mended. */
  status: "fixed" | "cured" | "failed" | "skipped";
  error?: string;
  /** What the fix changed. */
  files?: string[];
  commitHash?: string;
  commitMessage?: string;
  /** Where the attempt was saved, if it was not committed. */
  patch?: string;
  log?: string;
}

/** Bugs by their outcome. */
export interface Counts {
  bugsFound: number;
  bugsFixed: number;
  bugsFailed: number;
  bugsSkipped: number;
}

/** One run of the tests, and the attempts that followed it. */
export interface IterationResult extends Counts {
  iteration: number;
  bugs: (BugInfo & { fixResult: FixResult })[];
}

/** The result of the loop. Its totals count each bug once, by its last outcome. */
export interface ExecutionResult extends Counts {
  success: boolean;
  error?: string;
  errorType?: string;
  iterations: number;
  results: IterationResult[];
  flaky: FlakyTest[];
  summary: {
    totalBugsFound: number;
    totalBugsFixed: number;
    totalBugsFailed: number;
    fixRate: number;
    iterationsRun: number;
  };
}

/** The result of one attempt outside the loop. */
export interface AttemptResult {
  success: boolean;
  result: FixResult;
  error: string | null;
}

/** The result of a commit outside the loop. */
export interface CommitResult {
  success: boolean;
  commitHash: string | null;
  branch: string | null;
  message: string;
  error: string | null;
}

/** Settings that beat those of `[continuous_bug_fix]`. */
export type Settings = Partial<BugFixConfig>;

/** The settings of one run of the loop, and a signal that stops it as Ctrl-C would. */
export interface ExecuteOptions extends Pick<Settings, "testPath" | "maxIterations" | "commitStrategy" | "autoCommit"> {
  signal?: AbortSignal;
}
