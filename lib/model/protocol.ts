import type { Job, LoadJob, LoadOutcome, Outcome, RunSetup, TeardownState } from "./job.ts";

/**
 * What a lane is for. This is also its last argument, by which a nested badguys knows that it is inside a test.
 * A `sweep` lane can inject faults. A `supervisor` lane has no rules, only a timeout and teardown.
 */
export const LANE_ROLES = {
  test: "badguys-lane",
  sweep: "badguys-sweep-lane",
  supervisor: "badguys-supervisor",
} as const;

/** One of those purposes. */
export type LaneRole = keyof typeof LANE_ROLES;

/** The variable that holds a lane's folder, in everything that the lane starts. */
export const LANE_VARIABLE = "BADGUYS_LANE";

/** The file in a lane's folder to which its guards write. */
export function journalIn(laneDir: string): string {
  return `${laneDir}/journal`;
}

/** The first line that a lane reads. */
export interface LaneSetup extends RunSetup {
  coordinatorPid: number;
  /** Why an earlier lane had no kernel guard. This one then does not try. */
  noKernelGuard?: string;
  laneDir: string;
  /** Whether it holds the calls that the fence needs. That cannot be undone, so it is fixed for the life of a lane. */
  isFenced: boolean;
  /** Where git looks for the repo's hooks, if the lane is fenced. */
  hooksFolder?: string;
}

/** Work for a lane, one line of JSON each. The next is sent only after the answer. */
export type Request =
  | { type: "load"; job: LoadJob }
  /** With `teardown`, the job has run in a lane that died, and only its teardown is left. */
  | { type: "run"; job: Job; teardown?: TeardownState };

/** The answer to each kind of request. */
export interface LaneAnswers {
  load: LoadOutcome;
  run: Outcome;
}

/** How a lane's start went. */
export interface Readiness {
  /** Why it has no kernel guard, if it has none. */
  noKernelGuard?: string;
  /** It has so many threads from before its fence that test code would have to wait for them to end. */
  isCrowded: boolean;
}

/** What a lane says, one line of JSON each. */
export type LaneMessage =
  | { type: "ready" } & Readiness
  /** The lane is stuck if it has not answered in this time. */
  | { type: "deadline"; seconds: number }
  | { type: "teardown"; teardown: TeardownState }
  | { type: "activity"; text: string }
  /** It has heard the interruption, so its event loop is alive. */
  | { type: "stopping" }
  /** With `isLast`, the lane exits after this. */
  | { type: "answer"; answer: LaneAnswers[keyof LaneAnswers]; isLast: boolean };
