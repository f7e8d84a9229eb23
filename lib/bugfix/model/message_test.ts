import assert from "node:assert/strict";
import { gistOf, steadyMessage } from "./message.ts";

Deno.test("a message has not changed if only an address or a temporary path has", () => {
  const message = (n: number) => steadyMessage(`<A at 0x7f00aa0${n}> in /tmp/pytest-of-x/pytest-${n}/f after 0.${n}s`);
  assert.equal(message(1), message(2));
  assert.notEqual(steadyMessage("assert 1 == 3"), steadyMessage("assert 2 == 3"));
});

Deno.test("the gist of a message holds its values", () => {
  assert.equal(gistOf("assert 1 == 3\n  where 1 = add(1, 2)"), "assert 1 == 3");
  assert.equal(gistOf("Expected values to be equal:\n\n5 !== 6\n"), "Expected values to be equal: 5 !== 6");
});
