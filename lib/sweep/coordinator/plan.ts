// What a sweep is asked to do, and what it answers.
import type { Fault } from "../../model/faults.ts";
import type { Job } from "../../model/job.ts";
import type { LanePool } from "../../pool/pool.ts";
import type { CallPlace, Point } from "../points.ts";
import type { RecoveryCommands, SweptRun } from "../swept_run.ts";
import type { KnownFinding } from "./baseline.ts";
import type { Finding } from "./judging/findings.ts";

/** How many points a sweep runs, unless told otherwise. */
export const DEFAULT_MAX_POINTS = 500;

/** What to sweep. */
export interface SweepPlan {
  /** A pool of sweep lanes. If its setup keeps scratch, the folders of findings are kept. */
  pool: LanePool;
  /** Makes the job for one run: a command, or a test that has a step with faults. */
  jobIn(folder: string): Job;
  /** What messages call the command. */
  program: string;
  /** Absent for the default ones. */
  faults?: readonly Fault[];
  /** Kinds, ids and `KIND:GLOB`. */
  accept: readonly string[];
  /** The findings of a baseline; "all" while one is being written. */
  known?: readonly KnownFinding[] | "all";
  /** Globs for the paths at whose calls the faults strike. Empty for all. */
  aim?: readonly string[];
  /** Globs for the paths that are not judged. */
  ignore?: readonly string[];
  /** A folder to copy into HOME. */
  home?: string;
  /** Absent for a step, which has its own. */
  commands?: RecoveryCommands;
  maxPoints: number;
  /** The id of the one point, or finding, to replay. */
  only?: string;
  jobs: number;
  signal: AbortSignal;
  onProgress(done: number, total: number): void;
}

/** What came of one point. */
export interface PointOutcome {
  point: Point;
  run?: SweptRun;
  /** Whether the command came to it. */
  wasReached: boolean;
  /** All that was wrong there, accepted or not. */
  findings: Finding[];
}

/** What a sweep found. */
export interface SweepResult {
  /** How many points were run. */
  points: number;
  /** One for each cause, worst first, without those that are accepted or known. */
  findings: Finding[];
  /** What was sampled, accepted, or checked only loosely. */
  notes: string[];
  faults: readonly Fault[];
  /** The calls of a clean run. */
  places: readonly CallPlace[];
  outcomes: PointOutcome[];
  /** What a baseline must hold for this sweep to pass. */
  toKnow: KnownFinding[];
  /** Whether it left out points that its faults have. */
  isPartial: boolean;
}
