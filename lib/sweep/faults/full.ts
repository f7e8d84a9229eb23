import { attempt } from "../../base/files.ts";
import { ERRNO } from "../../process/libc.ts";
import { type CallPoint, DISK_OPERATIONS, pointsAt } from "../points.ts";
import { extentOf } from "../sentinel/writes.ts";
import type { FaultDefinition, Injection, SeenCall } from "./definition.ts";
import { failWith } from "./failing.ts";
import { describeCall } from "./wording.ts";

/** A new file takes room, and so does a write past a file's end. Overwriting, as a rollback does, takes none. */
function takesRoom({ call, files }: SeenCall): boolean {
  return files.some(({ operation, existing }) => {
    if (operation === "create") return !existing?.isFile;
    if (operation !== "write") return false;

    const size = existing?.size ?? 0;
    const extent = attempt(() => extentOf(call, size));
    return extent !== undefined && extent.end > Math.max(size, extent.start);
  });
}

/** An injection after whose strike the disk stays full. */
export function fillingTheDisk(strike: Injection["strike"]): Injection {
  let isFull = false;
  return {
    strike(due) {
      const answer = strike(due);
      isFull = answer !== undefined;
      return answer;
    },
    otherCall: (seen) => isFull && takesRoom(seen) ? { error: ERRNO.ENOSPC } : undefined,
  };
}

/** The disk fills up at one call, and stays full. */
export const fullFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("full", DISK_OPERATIONS, places),
  prepare: () => fillingTheDisk((due) => failWith("ENOSPC", due)),
  describe: ({ place }, hit) => `when the disk was full from ${describeCall(place, hit)} on`,
};
