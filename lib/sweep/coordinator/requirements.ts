import { Refusal } from "../../base/errors.ts";
import type { Fault } from "../../model/faults.ts";
import type { LanePool } from "../../pool/pool.ts";
import { FAULT_TABLE } from "../faults/table.ts";

/** Throws a Refusal that names the faults which this system cannot inject. */
export async function refuseImpossibleFaults(pool: LanePool, faults: readonly Fault[]): Promise<void> {
  // Only a lane that has started knows whether the kernel guard works here.
  await pool.use(() => Promise.resolve());

  const needy = faults.filter((fault) => FAULT_TABLE[fault].needsKernelGuard);
  if (pool.noKernelGuard !== undefined && needy.length > 0) {
    const need = needy.length > 1 ? "faults need" : "fault needs";
    throw new Refusal(
      `the ${needy.join(", ")} ${need} the kernel guard, which is off: ${pool.noKernelGuard}`,
      `run on Linux with safety.mode = "auto", or sweep with the stdout fault alone`,
    );
  }

  for (const fault of faults) FAULT_TABLE[fault].checkSystem?.();
}
