import assert from "node:assert/strict";
import { unsyncedFiles } from "./power_loss.ts";

const written = (oldSize) => ({ type: "written", file: 1, oldSize });
const event = (type, fields = {}) => ({ type, file: 1, ...fields });
const emptied = event("truncated", { size: 0 });

// The size to which the file falls back; undefined if it loses nothing.
const CASES = {
  "a new file": [[written(0), written(5)], 0],
  "an append after a sync": [[written(0), event("synced"), written(5)], 5],
  "a sync of everything": [[written(0), { type: "synced" }], undefined],
  "a rewrite that is closed by the end": [[emptied, written(0)], undefined],
  "a rewrite that is still open": [[emptied, written(0), event("left open")], 0],
  "an append after a rewrite": [[emptied, written(0), event("closed"), written(4)], 4],
  "a truncation below what is safe": [[written(9), event("truncated", { size: 3 })], 3],
};

for (const [name, [events, size]] of Object.entries(CASES)) {
  Deno.test(`power loss: ${name}`, () => assert.equal(unsyncedFiles(events).get(1)?.size, size));
}
