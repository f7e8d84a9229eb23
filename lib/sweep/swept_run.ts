// What passes between the coordinator and a lane for one run of the swept command.
import type { Problem } from "../base/problem.ts";
import type { EntryState } from "../isolation/folder_state.ts";
import type { Exit } from "../process/command.ts";
import type { Point, Trace } from "./points.ts";

/** The name of the list of steps that check invariants after a fault. */
export const AFTER_FAULT = "after_fault";

/** A path before and after a command; a side is absent where nothing was there. */
export interface PathChange {
  before?: EntryState;
  after?: EntryState;
  /** A file with data was deleted or replaced, and no other holds that data now. */
  isGone?: boolean;
  /** Where the old content still is: in a copy that the run made, or at the start of the file itself. */
  keptIn?: string;
}

/** The paths that a command changed, by the names that `areas.ts` gives them. */
export type Changes = ReadonlyMap<string, PathChange>;

/** The call that got the fault. */
export interface Hit {
  subject: string;
  /** The error's name, or the signal's. */
  injected: string;
  /** The program that made the call, unless that is the swept command itself. */
  caller?: string;
}

/** The shell commands that follow a faulted run. */
export interface RecoveryCommands {
  /** By default the swept command itself. */
  recover?: string;
  check?: string;
}

/** What to do in one run. Without a point it is a clean run. */
export interface SweptRunInput {
  point?: Point;
  steadySubjects: readonly string[];
  /** After this long it counts as hung. */
  limitSeconds?: number;
  /** A folder to copy into HOME first. */
  home?: string;
  /** For a command that is no step. A step has its own. */
  commands?: RecoveryCommands;
  /** Whether recovery follows the command, in place of the `after_fault` steps. */
  recovers?: boolean;
  /** Whether both streams go to one pipe, which alone keeps their order. Such a run is only for `after_fault` steps. */
  mergesOutput?: boolean;
}

/** How a command ended, and what it printed, masked. */
export interface Ending {
  /** Absent if it hung. */
  exit?: Exit;
  seconds: number;
  stdout: string;
  stderr: string;
}

/** One command of a recovery. */
export interface RecoveryStep extends Ending {
  role: "recover" | "check" | "rerun";
  /** Since before the faulted run. */
  changes: [path: string, change: PathChange][];
}

/** Whether the command caught an error whose stack trace it printed. */
export type TracedError = "caught" | "uncaught";

/** What one run did. */
export interface SweptRun extends Ending {
  argv: readonly string[];
  stackTrace?: string;
  /** Present if that trace is of the injected error. */
  tracedError?: TracedError;
  changes: [path: string, change: PathChange][];
  /** The paths that a clean run left as they were. Empty for any other run. */
  untouched: string[];
  leak?: Problem;
  /** Empty unless it is a clean run. */
  trace: Trace;
  /** The whole contents that a clean run saved on its way to the result. */
  saves: [path: string, content: string, size: number][];
  /** Of the files that a clean run changes, those that git alone does, and whose old content it has in a commit. */
  committed: string[];
  /** Absent if the command never came to the point. */
  hit?: Hit;
  /** Why the fault could not be brought about on this system. */
  obstacle?: string;
  overflowed: boolean;
  /** A check of its `output` was left out, since it wrote to both streams, in an order that is not known. */
  needsMergedRun?: boolean;
  /** Whether the user gave a command to recover or to check with. */
  hasOwnRecovery: boolean;
  /** The commands that followed it. After a clean run that is the check alone. */
  recovery: RecoveryStep[];
}
