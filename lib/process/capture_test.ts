import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { Capture } from "./capture.ts";

Deno.test("a slice is the same however the bytes arrived", () => {
  const reads = fc.array(fc.tuple(fc.uint8Array({ minLength: 1 }), fc.nat(), fc.nat(20)));
  const property = fc.property(reads, (steps) => {
    using capture = new Capture();
    const all: number[] = [];
    for (const [chunk, place, length] of steps) {
      capture.append(chunk);
      all.push(...chunk);
      const start = place % (all.length + 1);
      assert.deepEqual([...capture.slice(start, length)], all.slice(start, start + length));
    }
  });
  fc.assert(property, { seed: 3 });
});
