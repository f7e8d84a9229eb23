import type { ParsedStep } from "../model/plan.ts";
import type { Watchlist } from "../process/linux/filter.ts";
import type { RunningJob } from "./running_job.ts";

/**
 * The one way in which a feature, such as the sweep, changes what a lane does.
 * It reads `job.extensionInput`, and answers in `record.extras.extensionOutput`.
 */
export interface LaneExtension {
  /** The system calls that the kernel guard must hold for it, besides the guards' own. */
  watchlist: Watchlist;
  /** Handed to the extension's other half, which decides on those calls in the sentinel thread. */
  sharedMemory: SharedArrayBuffer;
  /** Runs a step in place of the usual runner, which ends the plan. Returns undefined to decline. */
  takeOver(running: RunningJob, step: ParsedStep): Promise<void> | undefined;
}
