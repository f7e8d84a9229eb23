import type { LaneSetup } from "../../model/protocol.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import type { CallDecider } from "../../process/linux/held_call.ts";

/** What a lane's main thread shares with its guards. */
export interface GuardMemory {
  /** That of an `OwnershipChannel`. */
  ownership?: SharedArrayBuffer;
  /** Holds 1 while the main thread acts for a test. */
  actsForTest: Int32Array;
}

/** One part of the kernel guard: some system calls, and the decision on them. */
export interface CallGuard {
  /** Begins the problem for a call that it failed to judge, and which is therefore refused. */
  unjudged: string;
  /** The calls that it needs in this run; none if it is off. Asked in both threads of the lane. */
  holds(setup: LaneSetup): Watchlist;
  /**
   * Called once, in the sentinel thread. The result gets every held call with a name that `holds` listed.
   * It records a refusal in the lane's journal before it returns.
   */
  start(setup: LaneSetup, memory: GuardMemory): CallDecider;
}
