import type { Refusal } from "../base/errors.ts";
import type { Problem } from "../base/problem.ts";
import type { TraceEntry } from "../model/job.ts";
import type { Recording } from "../model/recording.ts";

/** The verdict on one test. Its paths are absolute. */
export interface TestResult {
  name: string;
  file: string;
  /** The line of the step that failed, where its format can tell. */
  line?: number;
  status: "passed" | "failed" | "skipped";
  skipReason?: string;
  /** It is skipped because it failed as its `xfail` says. */
  isExpectedFailure?: boolean;
  /** Where the folders of a failed test are kept. */
  evidence?: string;
  durationMs: number;
  log: string;
  problems: Problem[];
  target?: string;
  /** The `-k` expression that, with its file, runs it again; absent when the file alone does. */
  selector?: string;
  /** Arguments that, with its file, run it again, where `-k` alone cannot. They take the place of `selector`. */
  rerunArgs?: string[];
  /** Results with the same group and status are alike, so a reader is shown one of them and a count. */
  group?: string;
  /** What went wrong the first time. Only a flaky test has it: one that failed, and passed when it was retried. */
  firstFailure?: Problem[];
  /** The snapshot files that it used. */
  snapshots?: string[];
  /** For `badguys record`: what the command did. */
  recording?: Recording;
  /** Things to know about it, whatever its status. */
  notes?: string[];
  trace?: TraceEntry[];
}

/** How a run ended. */
export interface RunSummary {
  success: boolean;
  /** In run order. A test that never began has none. */
  results: TestResult[];
  /** Why the run was refused or cut short. */
  error?: Refusal;
}

/** All that execution tells the world. It never prints, and those who listen never decide. */
export type RunEvent =
  | { type: "logs_opened"; centralLog: string }
  | { type: "notice"; level: "note" | "warning"; message: string }
  | { type: "run_started"; runId: string; tests: number; jobs: number }
  | { type: "test_started"; name: string }
  /** What a running test is busy with. */
  | { type: "activity"; name: string; text: string; isProgress?: boolean }
  /** Its verdict may still wait for the other targets of a comparison. */
  | { type: "test_ran"; name: string }
  | { type: "test_finished"; result: TestResult }
  /** `--update` has rewritten a transcript. */
  | { type: "file_updated"; file: string }
  /** Under `--watch`, a run is superseded when a save ends it early. */
  | { type: "run_finished"; summary: RunSummary; isSuperseded?: boolean };

/** Something that listens. */
export type Reporter = (event: RunEvent) => void;
