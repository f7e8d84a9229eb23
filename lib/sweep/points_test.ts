import assert from "node:assert/strict";
import { FAULT_TABLE, pointId, pointIdIn } from "./faults/table.ts";
import { surveyRuns } from "./points.ts";

Deno.test("--only takes the id of a point or of a finding, also for a program named like a fault", () => {
  for (const id of ["disk:write:f:1", "spawn:disk:1", "stdout:full"]) {
    assert.equal(pointIdIn(id), id);
    assert.equal(pointIdIn(`litter:${id}`), id);
  }
  assert.equal(pointIdIn("nonsense"), "nonsense");
});

Deno.test("points are the calls that both clean runs made, with varying names taken as one", () => {
  const run = (temp: string, writes: number) => ({
    kinds: [
      { operation: "create", subject: `$TMPDIR/${temp}` },
      { operation: "create", subject: temp },
      { operation: "write", subject: "f" },
      { operation: "spawn", subject: "mv" },
      { operation: "delete", subject: "g" },
    ],
    order: [0, 1, ...Array(writes).fill(2), 3, 4],
  });
  const { places } = surveyRuns(run("tmpA", 3), run("tmpB", 2));
  assert.deepEqual(FAULT_TABLE.disk.points(places).map(pointId), [
    "disk:create:$TMPDIR/~:1",
    "disk:create:~:1",
    "disk:write:f:1",
    "disk:write:f:2",
  ]);
  assert.deepEqual(FAULT_TABLE.spawn.points(places).map(pointId), ["spawn:mv:1"]);
  assert.equal(FAULT_TABLE.signal.points(places).length, 5);
});
