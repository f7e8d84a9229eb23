import { runSentinel, type SentinelSetup } from "../lane/sentinel.ts";
import { bindAll } from "../process/symbols.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

worker.onmessage = async ({ data }: MessageEvent<SentinelSetup>) => {
  const inject = data.extensionMemory &&
    (await import("../sweep/sentinel/injector.ts")).createInjector(data.extensionMemory);

  runSentinel(data, () => {
    // Binding one later could wait for ever, on a main thread that is starting a process and so waits for this one.
    bindAll();
    worker.postMessage("ready");
  }, inject);
};
