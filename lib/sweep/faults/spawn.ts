import { ERRNO } from "../../process/libc.ts";
import type { CallPoint } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { describeCall } from "./wording.ts";

/** One program that the command starts is not found. */
export const spawnFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) =>
    places.filter(({ operation }) => operation === "spawn").map((place) => ({ fault: "spawn", place })),
  idParts: ({ place }) => [place.subject, place.nth],

  atCall: {
    injected: () => "ENOENT",
    inject: () => ({ error: ERRNO.ENOENT }),
  },

  describe: ({ place }, hit) => `when ${describeCall(place, hit)} failed with "not found"`,
  // Each program whose failure goes unchecked is a bug of its own.
  causeOf: ({ place }) => place.subject,
};
