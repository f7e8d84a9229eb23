import { standWatch, type WatchOrders } from "../lane/sentinel.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

worker.onmessage = ({ data }: MessageEvent<WatchOrders>) => standWatch(data, () => worker.postMessage("ready"));
