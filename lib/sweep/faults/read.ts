import { type CallPoint, pointsAt } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { failWith } from "./failing.ts";
import { describeFailedCall } from "./wording.ts";

/** One open or read of a file that was there before the run fails, as on a bad sector or a lost network drive. */
export const readFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("read", ["open", "read"], places),
  prepare: () => ({ strike: (due) => failWith("EIO", due) }),
  describe: describeFailedCall,
};
