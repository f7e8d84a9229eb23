import { LANE_VARIABLE } from "../model/protocol.ts";
import type { Family } from "../process/family.ts";
import { becomeSubreaper, SubreaperFamily } from "../process/linux/subreaper.ts";
import { PsFamily } from "../process/ps_family.ts";

/** The processes below this lane, tracked as exactly as the system allows. */
export function laneFamily(laneDir: string): Family {
  return becomeSubreaper() ? new SubreaperFamily() : new PsFamily(`${LANE_VARIABLE}=${laneDir}`, Deno.pid);
}
