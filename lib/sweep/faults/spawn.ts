import { basename } from "node:path";
import { ERRNO } from "../../process/libc.ts";
import { type CallPoint, pointsAt } from "../points.ts";
import type { FaultDefinition, Injection, SeenCall } from "./definition.ts";
import { failWith } from "./failing.ts";
import { describeCall } from "./wording.ts";

function hideProgram(): Injection {
  const searchOf = ({ exec }: SeenCall): string | undefined => exec && `${exec.pid}:${basename(exec.path)}`;
  let failedSearch: string | undefined;

  return {
    strike(due) {
      failedSearch = searchOf(due);
      return failWith("ENOENT", due);
    },
    // That process must get the same answer for each later folder of its PATH.
    otherCall: (seen) => failedSearch && searchOf(seen) === failedSearch ? { error: ERRNO.ENOENT } : undefined,
  };
}

/** One program that the command starts is not found. */
export const spawnFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("spawn", ["spawn"], places),
  idParts: ({ place }) => [place.subject, place.nth],
  prepare: hideProgram,
  describe: ({ place }, hit) => `when ${describeCall(place, hit)} failed with "not found"`,
};
