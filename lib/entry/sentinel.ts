import { preloadPackage } from "../deps/on_demand.ts";
import { runSentinel, type SentinelSetup } from "../lane/sentinel.ts";
import { bindAll } from "../process/symbols.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

// Whatever this thread needs must be loaded and bound before it holds a call. Both take locks of Deno's, which the main
// thread may have while it waits for this one.
worker.onmessage = async ({ data }: MessageEvent<SentinelSetup>) => {
  const inject = data.extensionMemory &&
    (await import("../sweep/sentinel/injector.ts")).createInjector(data.extensionMemory);
  if (data.lane.isFenced) await preloadPackage("picomatch");

  runSentinel(data, () => {
    bindAll();
    worker.postMessage("ready");
  }, inject);
};

// Most of that is done here, while the lane is still loading.
bindAll();
