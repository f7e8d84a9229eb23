import assert from "node:assert/strict";
import { ModuleLoader } from "./module_loader.ts";

Deno.test("a batch that is only slow fails no test, and is not tried again", async () => {
  let loads = 0;
  const problems = [{ kind: "timeout" }, { kind: "leak" }, { kind: "prohibited" }];
  const lane = { run: () => (loads++, { declarations: [], problems }) };
  const pool = { use: (work) => work(lane), newFolder: () => "", setup: { config: { suite: { timeoutSeconds: 5 } } } };
  const loader = new ModuleLoader(pool, new AbortController().signal);

  assert.deepEqual(await loader.preload("a", () => ["a", "b"]), [{ kind: "prohibited" }]);
  assert.deepEqual(await loader.preload("c", () => ["c", "d"]), []);
  assert.equal(loads, 1);
});
