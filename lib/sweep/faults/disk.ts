import { ERRNO } from "../../process/libc.ts";
import type { CallPoint } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { describeCall } from "./wording.ts";

/** One change to a file in scratch fails, as on a full or broken disk. */
export const diskFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) =>
    places.filter(({ operation }) => operation !== "spawn").map((place) => ({ fault: "disk", place })),
  idParts: ({ place }) => [place.operation, place.subject, place.nth],

  atCall: {
    injected: ({ usualError }) => usualError,
    inject: ({ usualError }) => ({ error: ERRNO[usualError] }),
  },

  describe: ({ place }, hit) => `when ${describeCall(place, hit)} failed with ${hit?.injected ?? "an error"}`,
  // Damage to one file has one cause, whichever write led to it.
  causeOf: ({ place }, isAboutPath) => isAboutPath ? undefined : place.subject,
};
