import { type CallPoint, DISK_OPERATIONS, pointsAt } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { failWith } from "./failing.ts";
import { describeFailedCall } from "./wording.ts";

/** One change to a file fails, as on a full or broken disk. */
export const diskFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("disk", DISK_OPERATIONS, places),

  prepare: () => ({
    strike(due) {
      const { operation, existing } = due.file!;
      const takesRoom = operation === "write" || (operation === "create" && !existing?.isFile);
      return failWith(takesRoom ? "ENOSPC" : "EIO", due);
    },
  }),

  describe: describeFailedCall,
};
