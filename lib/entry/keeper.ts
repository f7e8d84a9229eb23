import { entryArgs, workerUrl } from "../base/locate.ts";

const [first, folder, ...argv] = entryArgs();

// With more than a descriptor for arguments, a shim is asking about one call.
if (folder !== undefined) Deno.exit((await import("../exec/keeper/shims.ts")).checkForShim(folder, argv) ? 0 : 1);

// Before the rest loads, so that both do at once.
const starter = new Worker(workerUrl("starter"), { type: "module" });
await (await import("../exec/keeper/keeper.ts")).keep(Number(first), starter);
Deno.exit(0);
