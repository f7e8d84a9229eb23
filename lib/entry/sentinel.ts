import { standWatch, type WatchOrders } from "../lane/sentinel.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

worker.onmessage = async ({ data }: MessageEvent<WatchOrders>) => {
  const inject = data.extensionMemory && (await import("../sweep/injector.ts")).createInjector(data.extensionMemory);
  standWatch(data, () => worker.postMessage("ready"), inject);
};
