import assert from "node:assert/strict";
import { steadyMessage } from "./message.ts";

Deno.test("a message has not changed if only an address or a temporary path has", () => {
  const message = (n: number) => steadyMessage(`<A at 0x7f00aa0${n}> in /tmp/pytest-of-x/pytest-${n}/f after 0.${n}s`);
  assert.equal(message(1), message(2));
  assert.notEqual(steadyMessage("assert 1 == 3"), steadyMessage("assert 2 == 3"));
});
