import { serveStartRequest, type StartRequest } from "../exec/keeper/starter.ts";

const worker = self as unknown as Pick<Worker, "onmessage" | "postMessage">;

worker.onmessage = ({ data }: MessageEvent<StartRequest>) => worker.postMessage(serveStartRequest(data));
