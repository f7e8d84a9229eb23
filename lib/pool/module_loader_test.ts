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

Deno.test("a batch that uses up its lane is not loaded again for each of its tests", async () => {
  const loads = [];
  const newLane = () => ({ isUsable: false, run: ({ job }) => (loads.push(job.files), { problems: [] }) });
  const setup = { config: { suite: { timeoutSeconds: 5 } } };
  const pool = { use: (work) => work(newLane()), newFolder: () => "", setup };
  const loader = new ModuleLoader(pool, new AbortController().signal);

  for (const batch of [["a", "b"], ["b", "c"], ["c", "d"]]) await loader.preload(batch[0], () => batch);
  assert.deepEqual(loads, [["a", "b"], ["c", "d"]]);
});
