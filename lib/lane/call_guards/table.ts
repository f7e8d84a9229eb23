import type { LaneSetup } from "../../model/protocol.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { execGuard } from "./exec.ts";
import { fenceGuard } from "./fence.ts";
import type { CallGuard } from "./guard.ts";
import { openMemoryGuard } from "./open_memory.ts";

/** Every guard, in the order in which they are asked. */
export const CALL_GUARDS: readonly CallGuard[] = [
  execGuard,
  openMemoryGuard,
  fenceGuard,
];

/** The calls that the guards need in a run. */
export function guardedCalls(setup: LaneSetup): Watchlist {
  return CALL_GUARDS.flatMap((guard) => guard.holds(setup));
}
