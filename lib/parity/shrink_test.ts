import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { attempt } from "../base/files.ts";
import { kindOfTextDifference } from "./cause.ts";
import { mutate } from "./mutate.ts";
import { toBytes, toByteText } from "./pieces.ts";
import { shrink } from "./shrink.ts";

async function shrunk(text: string, holds: (text: string) => boolean) {
  let checks = 0;
  const { bytes, isComplete } = await shrink(toBytes(text), (candidate) => {
    checks++;
    return Promise.resolve(holds(toByteText(candidate)));
  });
  assert.ok(isComplete);
  return { text: toByteText(bytes), checks };
}

Deno.test("JSON is shrunk through its syntax, in few checks", async () => {
  const rows = Array.from({ length: 500 }, (_, id) => ({ id, tags: ["a,]", { deep: id === 321 ? 77777 : 1 }] }));
  const isValid = (text: string) => attempt(() => JSON.parse(text)) !== undefined;
  const found = await shrunk(JSON.stringify({ rows }, null, 2), (text) => isValid(text) && text.includes("77777"));
  assert.equal(found.text, "77777");
  assert.ok(found.checks < 60, String(found.checks));
});

Deno.test("any bytes are shrunk to what matters", async () => {
  const around = fc.uint8Array({ max: 0xbf, maxLength: 40 }).map(toByteText);
  await fc.assert(
    fc.asyncProperty(around, around, async (before, after) => {
      assert.equal((await shrunk(`${before}\xff${after}`, (text) => text.includes("\xff"))).text, "\xff");
    }),
    { seed: 1, numRuns: 50 },
  );
  assert.equal((await shrunk("abc", () => true)).text, "");
});

Deno.test("a search that is stopped says so, and keeps its best", async () => {
  const answers = [true, undefined];
  const { bytes, isComplete } = await shrink(toBytes("a\nb\nc\nd"), () => Promise.resolve(answers.shift()));
  assert.deepEqual([toByteText(bytes), isComplete], ["a\nb\n", false]);
});

Deno.test("a mutation follows its seed, and changes something", () => {
  for (const text of ["", "\xff", `{"a": [1, "b"]}\n`]) {
    const all = () => Array.from({ length: 50 }, (_, seed) => toByteText(mutate(toBytes(text), String(seed))));
    assert.deepEqual(all(), all());
    assert.ok(!all().includes(text));
    assert.ok(new Set(all()).size > 15);
  }
});

Deno.test("differences in text are told apart by their kind", () => {
  const kinds = [
    [`{"b":1,"a":2}`, `{"a":2,"b":1}`, "order"],
    ["a b", "a\nb\n", "layout"],
    ["[1e-07]", "[0.0000001]", "spelling of a number"],
    ["12345678901234567000", "12345678901234567890", "value of a number"],
    [`"\\u007f"`, `"x"`, "escape/text"],
    ["a", "a b", "nothing/text"],
  ];
  for (const [left, right, kind] of kinds) assert.equal(kindOfTextDifference(left, right), kind);
});
