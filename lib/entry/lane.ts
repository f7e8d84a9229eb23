import { LANE_ROLES } from "../lane/protocol.ts";
import { serve } from "../lane/serve.ts";
import { entryArgs } from "./locate.ts";

const sweep = entryArgs()[0] === LANE_ROLES.sweep ? (await import("../sweep/trial.ts")).sweepSupport() : undefined;

// Not awaited: the lane lets its event loop run dry after test code, which a top-level await would count as a fault.
void serve(sweep);
