import { runSentinel, type SentinelSetup } from "../lane/sentinel.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

worker.onmessage = async ({ data }: MessageEvent<SentinelSetup>) => {
  const inject = data.extensionMemory &&
    (await import("../sweep/sentinel/injector.ts")).createInjector(data.extensionMemory);
  runSentinel(data, () => worker.postMessage("ready"), inject);
};
