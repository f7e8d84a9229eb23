import { entryArgs, workerUrl } from "../base/locate.ts";
import { LANE_ROLES } from "../model/protocol.ts";

// Before the filter exists, so that it is never on that thread; and before the rest loads, so that both do at once.
const sentinel = new Worker(workerUrl("sentinel"), { type: "module" });
const { serve } = await import("../lane/serve.ts");
const extension = entryArgs()[0] === LANE_ROLES.sweep
  ? (await import("../sweep/lane/extension.ts")).sweepExtension()
  : undefined;

// Not awaited: the lane lets its event loop run dry after test code, which a top-level await would count as a fault.
void serve(sentinel, extension);
