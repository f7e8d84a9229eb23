import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { FAULT_TABLE, pointId, pointIdIn } from "./faults/table.ts";
import { sampleEvenly, surveyRuns } from "./points.ts";

Deno.test("a sample uses its whole allowance, repeats nothing, and leaves out no list", () => {
  const sizes = fc.array(fc.nat(60), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(sizes, fc.integer({ min: 8, max: 100 }), (lengths, most) => {
      const lists = lengths.map((length, list) => Array.from({ length }, (_, index) => `${list}.${index}`));
      const sample = sampleEvenly(lists, most);
      assert.equal(new Set(sample).size, Math.min(most, lists.flat().length));
      assert.equal(new Set(sample).size, sample.length);
      for (const list of lists) assert.ok(list.length === 0 || sample.includes(list[0]));
    }),
    { seed: 7 },
  );
});

Deno.test("--only takes the id of a point or of a finding, also for a program named like a fault", () => {
  for (const id of ["disk:write:f:1", "spawn:disk:1", "stdout:full"]) {
    assert.equal(pointIdIn(id), id);
    assert.equal(pointIdIn(`litter:${id}`), id);
  }
  assert.equal(pointIdIn("nonsense"), "nonsense");
});

Deno.test("points are the calls that both clean runs made, with varying names taken as one", () => {
  const run = (temp: string, writes: number) => [
    { operation: "create" as const, subject: temp, count: 1 },
    { operation: "write" as const, subject: "f", count: writes },
    { operation: "spawn" as const, subject: "mv", count: 1 },
  ];
  const { places } = surveyRuns(run("tmpA", 3), run("tmpB", 2));
  assert.deepEqual(FAULT_TABLE.disk.points(places).map(pointId), [
    "disk:create:~:1",
    "disk:write:f:1",
    "disk:write:f:2",
  ]);
  assert.deepEqual(FAULT_TABLE.spawn.points(places).map(pointId), ["spawn:mv:1"]);
  assert.equal(FAULT_TABLE.signal.points(places).length, 4);
});
