import { attempt } from "../../base/files.ts";
import { loseUnsynced } from "../lane/power_loss.ts";
import { DISK_OPERATIONS, type Point, pointsAt } from "../points.ts";
import { SyncWatch } from "../sentinel/sync_watch.ts";
import type { FaultDefinition, Injection, RunControls } from "./definition.ts";
import { killingAll } from "./kill.ts";
import { describeCall } from "./wording.ts";

function cutPower(run: RunControls): Injection {
  const watch = new SyncWatch((sync) => run.note({ sync }));
  const killer = killingAll(run);

  return {
    strike(due) {
      watch.stop();
      return killer.strike(due);
    },
    otherCall(seen) {
      const answer = killer.otherCall(seen);
      // A call with a bad pointer changes nothing.
      if (!answer) attempt(() => watch.see(seen));
      return answer;
    },
  };
}

/** The power fails just before one call, or just after the run. Data that was never synced is lost. */
export const powerFault: FaultDefinition<Point> = {
  needsKernelGuard: true,
  // Few tools promise to survive it.
  isOptional: true,
  points(places) {
    const atCalls = pointsAt("power", DISK_OPERATIONS, places);
    return atCalls.length === 0 ? [] : [...atCalls, { fault: "power", variant: "end" }];
  },

  prepare: (_, run) => cutPower(run),
  afterRun: (notes, folder) => loseUnsynced(notes.flatMap(({ sync }) => sync ?? []), folder),

  describe: ({ place }, hit) => `when the power failed ${place ? `at ${describeCall(place, hit)}` : "after the run"}`,
  isAbrupt: true,
};
