import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { FAULT_TABLE } from "../faults/table.ts";
import { samplingOrder } from "./sampling.ts";

Deno.test("sampling loses no point, and has each call once, old files first, before it repeats one", () => {
  const files = fc.array(fc.record({ writes: fc.integer({ min: 1, max: 9 }), isOld: fc.boolean() }), { maxLength: 30 });
  fc.assert(
    fc.property(files, (given) => {
      const places = given.flatMap(({ writes }, file) =>
        Array.from({ length: writes }, (_, index) => ({ operation: "write", subject: `${file}`, nth: index + 1 }))
      );
      const points = [...FAULT_TABLE.disk.points(places), ...FAULT_TABLE.kill.points(places)];
      const ordered = samplingOrder(points, (path) => given[path].isOld);
      assert.deepEqual([ordered.length, new Set(ordered).size], [points.length, points.length]);

      const front = ordered.slice(0, given.length).map(({ place }) => place.subject);
      assert.equal(new Set(front).size, given.length);
      const ages = front.map((path) => given[path].isOld);
      assert.deepEqual(ages, ages.toSorted().reverse());
    }),
    { seed: 7, numRuns: 50 },
  );
});
