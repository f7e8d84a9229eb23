import assert from "node:assert/strict";
import { diffText } from "./diff.ts";
import { quote } from "./text.ts";

Deno.test("a report shows the character that differs", async () => {
  assert.equal(quote("a\xa0b\u200b"), '"a\\u00a0b\\u200b"');
  assert.match(await diffText("a\n", "a\r\n", ["x", "y"]), /\+a\\r/);

  const long = "x".repeat(1000);
  assert.match(await diffText(`${long}1\n`, `${long}2\n`, ["x", "y"]), /column 1001 @@\n-…x+1…\n\+…x+2…/);
});

Deno.test("a diff tells a decomposed accent from a composed one", async () => {
  const diff = await diffText("caf\u00e9\n", "cafe\u0301\n", ["expected", "stdout"]);
  assert.deepEqual(diff.split("\n").slice(-2), ["-caf\u00e9", "+cafe\\u0301"]);
});
