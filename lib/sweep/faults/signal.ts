import { ERRNO } from "../../process/libc.ts";
import { isDying } from "../../process/linux/procfs.ts";
import type { CallPoint } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { describeCall } from "./wording.ts";

/** The command gets SIGTERM just before one of its calls. */
export const signalFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => places.map((place) => ({ fault: "signal", place })),
  idParts: ({ place }) => [place.operation, place.subject, place.nth],

  atCall: {
    injected: () => "SIGTERM",
    inject({ pid, usualError, signalCommand }) {
      signalCommand("SIGTERM");
      // A go-ahead would race with the caller's death, and the call would happen in some runs only.
      return isDying(pid) ? { error: ERRNO[usualError] } : undefined;
    },
  },

  describe: ({ place }, hit) => `when SIGTERM came at ${describeCall(place, hit)}`,
  // One handler is at fault, wherever the signal came.
  causeOf: () => undefined,
  asksToStop: () => true,
  expectedSignal: "SIGTERM",
};
