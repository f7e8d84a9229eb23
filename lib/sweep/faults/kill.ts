import { signal } from "../../process/family.ts";
import { ERRNO } from "../../process/libc.ts";
import type { CallAnswer } from "../../process/linux/held_call.ts";
import { type CallPoint, DISK_OPERATIONS, pointsAt } from "../points.ts";
import type { FaultDefinition, Injection, RunControls } from "./definition.ts";
import { describeCall } from "./wording.ts";

/** An injection that kills every process of the command. */
export function killingAll(run: RunControls): Required<Injection> {
  let hasStruck = false;

  const killAll = (): CallAnswer => {
    for (const { pid } of run.processes()) signal(pid, "SIGKILL");
    return { error: ERRNO.EIO };
  };

  return {
    strike({ noteHit }) {
      noteHit("SIGKILL");
      hasStruck = true;
      return killAll();
    },
    // A process that was just being born has escaped. It dies at its first call.
    otherCall: () => hasStruck ? killAll() : undefined,
  };
}

/** The command and all that it started get SIGKILL just before one call. */
export const killFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("kill", DISK_OPERATIONS, places),
  prepare: (_, run) => killingAll(run),

  describe: ({ place }, hit) => `when SIGKILL came at ${describeCall(place, hit)}`,
  isAbrupt: true,
};
