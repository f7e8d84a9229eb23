import assert from "node:assert/strict";
import { excerptOf } from "./wording.ts";

Deno.test("long output keeps both its ends", () => {
  const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}`).join("\n");
  assert.equal(excerptOf(`${lines(16)}\n`), lines(16));
  assert.match(excerptOf(lines(40)), /^line 1\n.*line 5\n\[25 lines left out\]\nline 31\n.*line 40$/s);
});
