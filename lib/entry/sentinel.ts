import { standWatch, type WatchOrders } from "../lane/sentinel.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

worker.onmessage = async ({ data }: MessageEvent<WatchOrders>) => {
  const inject = data.faultBoard && (await import("../sweep/injector.ts")).createInjector(data.faultBoard);
  standWatch(data, () => worker.postMessage("ready"), inject);
};
