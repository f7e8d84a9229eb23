import { Refusal } from "../base/errors.ts";
import type { Fault } from "../model/faults.ts";
import type { LanePool } from "../pool/pool.ts";
import { cString, libc } from "../process/libc.ts";

/** Through libc, since Deno's own file API refuses most of /dev. */
function hasFullDevice(): boolean {
  const descriptor = libc.open(cString("/dev/full"), 0);
  return descriptor >= 0 && libc.close(descriptor) === 0;
}

/** Throws a Refusal that names the faults which this system cannot inject. */
export async function refuseImpossibleFaults(pool: LanePool, faults: readonly Fault[]): Promise<void> {
  await pool.use(() => Promise.resolve());
  const needy = faults.filter((fault) => fault !== "stdout");
  if (pool.noKernelGuard !== undefined && needy.length > 0) {
    throw new Refusal(
      `the ${needy.join(", ")} fault${
        needy.length > 1 ? "s need" : " needs"
      } the kernel guard, which is off: ${pool.noKernelGuard}`,
      `run on Linux with safety.mode = "auto", or sweep with the stdout fault alone`,
    );
  }
  if (faults.includes("stdout") && !hasFullDevice()) {
    throw new Refusal("the stdout fault needs /dev/full, which this system lacks", "sweep on Linux");
  }
}
