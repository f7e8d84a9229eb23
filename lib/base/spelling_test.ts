import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "npm:fast-check@5.0.1";
import { spellBytes } from "./spelling.ts";

Deno.test("what an editor could change is spelled out, and text stays", () => {
  assert.equal(spellBytes(Buffer.from("é€😀\t\\n\n")), "é€😀\t\\n\n");
  assert.equal(spellBytes(Buffer.from("\ufeff\r\x85\\x41")), "\\xef\\xbb\\xbf\\x0d\\xc2\\x85\\x5cx41");
  assert.equal(spellBytes(Buffer.from("eda080c080e282", "hex")), "\\xed\\xa0\\x80\\xc0\\x80\\xe2\\x82");
});

Deno.test("the bytes can always be read back", () => {
  const readBack = (text) =>
    Buffer.concat(text.split(/\\x([0-9a-f]{2})/).map((part, index) => Buffer.from(part, index % 2 ? "hex" : "utf8")));
  fc.assert(fc.property(fc.uint8Array({ size: "medium" }), (bytes) => readBack(spellBytes(bytes)).equals(bytes)), {
    seed: 1,
  });
});
