import { type CallPoint, pointsAt } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { failWith } from "./failing.ts";
import { describeFailedCall } from "./wording.ts";

/** One change to a file is not permitted. */
export const deniedFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("denied", ["create", "delete", "rename", "truncate", "chmod"], places),
  prepare: () => ({ strike: (due) => failWith("EACCES", due) }),
  describe: describeFailedCall,
};
