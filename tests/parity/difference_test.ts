import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { fieldName } from "../../lib/base/data.ts";
import { type Leeway, stepDifference } from "../../lib/parity/difference.ts";

function fieldOf(left: object, right: object, leeway: Leeway = {}) {
  const found = stepDifference(left, right, leeway);
  return found && fieldName(found.path);
}

const inReply = (left: unknown, right: unknown, leeway?: Leeway) => fieldOf({ reply: left }, { reply: right }, leeway);
const inStdout = (left: string, right: string, leeway?: Leeway) => fieldOf({ stdout: left }, { stdout: right }, leeway);

Deno.test("ignore covers the named path, and no other", () => {
  const [left, right] = [1, 2].map((id) => ({ list: [{ id }], id }));
  for (const pattern of ["list[*].id", "list.*.id", "list[0].id", "reply.list", "list"]) {
    assert.equal(inReply(left, right, { ignore: [pattern] }), "reply.id", pattern);
  }
  for (const pattern of ["id", "list[1].id", "stdout.list", "."]) {
    assert.equal(inReply(left, right, { ignore: [pattern] }), "reply.list[0].id", pattern);
  }
  assert.equal(inReply({ id: 1 }, { id: 2 }, { ignore: ["*.id"] }), "reply.id");
  assert.equal(inReply({ id: 1 }, {}, { ignore: ["id"] }), undefined);
  assert.equal(inReply({ list: [{}] }, { list: [] }, { ignore: ["list[*].id"] }), "reply.list[0]");
  assert.equal(inStdout("a", "b", { ignore: ["stdout"] }), undefined);
});

Deno.test("tolerance is for amounts", () => {
  const leeway = { tolerance: 1 };
  assert.equal(inReply([1], [2], leeway), undefined);
  assert.equal(inReply([1], [2.5], leeway), "reply[0]");
  assert.equal(inReply(["1"], ["2"], leeway), "reply[0]");
  assert.equal(fieldOf({ exit_code: 0 }, { exit_code: 1 }, leeway), "exit_code");
  assert.equal(inStdout("took 1.5s\n", "took 2e0s\n", leeway), undefined);
  assert.equal(inStdout("took 1s\n", "took 1m\n", leeway), "stdout");
  assert.equal(inStdout("x=-0.1, y=3.", "x=0.1, y=3.5.", leeway), undefined);
  for (const [left, right] of [["v1.10", "v1.1"], ["1.10.0", "1.1.0"], ["sha a07f", "sha a7f"], ["utf8", "utf7"]]) {
    assert.equal(inStdout(left, right, leeway), "stdout", left);
  }
  assert.equal(inStdout("id 3e500", "id 4e600", leeway), "stdout");
  assert.equal(inStdout("id 12345678901234567890", "id 12345678901234567990", leeway), "stdout");
});

Deno.test("JSON output is compared by field", () => {
  assert.equal(inStdout(`{"a":[1]}`, `{"a":[2]}`), "stdout.a[0]");
  assert.equal(inStdout(`{"a":1}`, `{ "a": 1 }`), "stdout");
  assert.equal(inStdout(`{"a":1}`, `{ "a": 1 }`, { tolerance: 0 }), undefined);
  assert.equal(inStdout(`[9007199254740992]`, `[9007199254740993]`, { ignore: ["ms"] }), "stdout[0]");
  assert.equal(inStdout(`[9007199254740993]`, `["9007199254740993"]`, { ignore: ["ms"] }), "stdout[0]");
  const lines = (ms: number, hp: number) => `{"ms":${ms}}\n{"ms":${ms},"hp":${hp}}\n`;
  assert.equal(inStdout(lines(1, 3), lines(2, 3), { ignore: ["ms"] }), undefined);
  assert.equal(inStdout(lines(1, 3), lines(2, 4), { ignore: ["ms"] }), "stdout(line 2).hp");
  assert.equal(inStdout(lines(1, 3), `${lines(1, 3)}{}\n`, { ignore: ["ms"] }), "stdout");
});

Deno.test("with no leeway, output differs exactly when its text does", () => {
  const text = fc.oneof(fc.string({ maxLength: 2 }), fc.json({ maxDepth: 1 }), fc.constantFrom("{}", "{ }", "[]\n"));
  fc.assert(
    fc.property(text, text, (left, right) => (inStdout(left, right) === undefined) === (left === right)),
    { seed: 1, numRuns: 500 },
  );
});
