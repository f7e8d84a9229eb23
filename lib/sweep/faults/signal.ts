import { now, sleepSync } from "../../base/time.ts";
import { signal } from "../../process/family.ts";
import { ERRNO } from "../../process/libc.ts";
import { isDying, readProcFile } from "../../process/linux/procfs.ts";
import { type CallPoint, DISK_OPERATIONS, pointsAt } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { describeCall } from "./wording.ts";

/** How long a handler gets to run before the call that waits goes ahead. */
const HANDLER_SECONDS = 0.25;

function stateOf(thread: number): string | undefined {
  const stat = readProcFile(`/proc/${thread}/stat`);
  return stat?.[stat.lastIndexOf(")") + 2];
}

/**
 * Waits until the command's main thread has dealt with the signal. Node writes files from other threads, and its
 * handler ends the process a moment later, so without this the two would race.
 */
function letHandlerRun(command: number): void {
  const deadline = now() + HANDLER_SECONDS;
  while (stateOf(command) === "R" && now() < deadline) sleepSync(0.001);
}

/** The command gets SIGTERM just before one of its calls. */
export const signalFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("signal", [...DISK_OPERATIONS, "spawn"], places),

  prepare: (_, run) => ({
    strike({ call, noteHit }) {
      noteHit("SIGTERM");
      const command = run.commandPid();
      if (command !== undefined) {
        signal(command, "SIGTERM");
        if (call.pid !== command && !isDying(call.pid)) letHandlerRun(command);
      }
      // A go-ahead would race with the caller's death, and the call would happen in some runs only.
      return isDying(call.pid) ? { error: ERRNO.EIO } : undefined;
    },
  }),

  describe: ({ place }, hit) => `when SIGTERM came at ${describeCall(place, hit)}`,
  excusesSilence: () => true,
  expectedSignal: "SIGTERM",
};
