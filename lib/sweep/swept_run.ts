// What passes between the coordinator and a lane for one run of the swept command.
import type { Problem } from "../base/problem.ts";
import type { Exit } from "../process/command.ts";
import type { Point, Tally } from "./points.ts";

/** The name of the list of steps that check invariants after a fault. */
export const AFTER_FAULT = "after_fault";

/** What is at a path. Two paths have the same content if their `content` is equal. */
export interface PathState {
  type: "file" | "folder" | "link" | "special";
  content: string;
  size: number;
  mode: number;
}

/** A path before and after a command; a side is absent where nothing was there. */
export interface Change {
  before?: PathState;
  after?: PathState;
  /** A file with data was deleted, and no other holds that data now. */
  isGone?: boolean;
}

/** The paths that a command changed, relative to scratch. */
export type Changes = ReadonlyMap<string, Change>;

/** The call that got the fault. */
export interface Hit {
  subject: string;
  /** The error's name, or the signal's. */
  injected: string;
}

/** What to do in one run. Without a point it is a clean run. */
export interface SweptRunInput {
  point?: Point;
  steadySubjects: readonly string[];
  /** After this long it counts as hung. */
  limitSeconds?: number;
}

/** What one run did. */
export interface SweptRun {
  /** Absent if it hung. */
  exit?: Exit;
  seconds: number;
  /** Masked. */
  stdout: string;
  stderr: string;
  stackTrace?: string;
  changes: [path: string, change: Change][];
  /** The paths that a clean run left as they were. Empty for any other run. */
  untouched: string[];
  leak?: Problem;
  tallies: Tally[];
  /** Absent if the command never came to the point. */
  hit?: Hit;
  overflowed: boolean;
}
