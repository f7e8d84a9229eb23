import { importBatch } from "../support/batches.ts";

await importBatch(import.meta.url);
