import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import type { ComparisonFields as Fields } from "../model/comparison.ts";
import { Leeway, stepDifferences } from "./difference.ts";
import { nameOf } from "./fields.ts";
import { nameMasker } from "./own_names.ts";

const NAMES = nameMasker(
  { paths: ["/usr/bin/jq"], names: ["old", "jq"] },
  { paths: ["<repo>/bin/gojq"], names: ["new", "gojq"] },
);

function fieldOf(left: object, right: object, fields: Fields = {}) {
  const leeway = new Leeway({ compare: true, ...fields }, NAMES);
  const roots = ["exit_code", "stdout", "stderr", "reply"] as const;
  const [found] = roots.flatMap((root) => [...stepDifferences(left, right, root, leeway)]);
  return found && nameOf(found);
}

const inReply = (left: unknown, right: unknown, leeway?: Fields) => fieldOf({ reply: left }, { reply: right }, leeway);
const inStdout = (left: string, right: string, leeway?: Fields) => fieldOf({ stdout: left }, { stdout: right }, leeway);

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

Deno.test("tolerance is not for hashes and ids, and 0 is a tolerance too", () => {
  const names = [["commit 0e12345", "commit 0e99999"], ["id 007", "id 7"], ["0e12", "0e99"], ["1abcdef0", "2abcdef0"]];
  for (const [left, right] of names) assert.equal(inStdout(left, right, { tolerance: 1 }), "stdout", left);

  assert.equal(inStdout("1e-07\n", "1e-7\n", { tolerance: 0 }), undefined);
  assert.equal(inStdout("0.000000e+00", "0", { tolerance: 0 }), undefined);
  assert.equal(inStdout("at 12:09", "at 12:10", { tolerance: 1 }), undefined);
  assert.equal(inStdout("1e-07", "1e-7"), "stdout");
});

Deno.test("leaving out another part does not make stdout data", () => {
  for (const pattern of ["exit_code", "signal", "stderr", "files", "reply", "reply.ms", "stderr.ms", "files[*.log]"]) {
    assert.equal(inStdout(`{"a":1}`, `{ "a": 1 }`, { ignore: [pattern] }), "stdout", pattern);
  }
  assert.equal(inStdout(`{"a":1}`, `{ "a": 1 }`, { ignore: ["stdout.ms"] }), undefined);
});

Deno.test("a part's name is a key in JSON only while that part is not compared", () => {
  const [left, right] = [`{"files":1}`, `{"files":2}`];
  assert.equal(inStdout(left, right, { ignore: ["files"] }), undefined);
  assert.equal(inStdout(left, right, { compare: "all", ignore: ["files"] }), "stdout.files");
});

Deno.test("JSON is read through CRLF, and at any depth", () => {
  assert.equal(inStdout(`{"ms":1}\\x0d\n`, `{"ms":2}\\x0d\n`, { ignore: ["ms"] }), undefined);
  const deep = (leaf: number) => `${"[".repeat(3000)}${leaf}${"]".repeat(3000)}`;
  assert.equal(inStdout(deep(1), deep(2), { tolerance: 1 }), undefined);
});

Deno.test("a target's own name is masked where a tool speaks of itself", () => {
  const inStderr = (left: string, right: string) => fieldOf({ stderr: left }, { stderr: right });
  const alike = [
    ["jq: error", "gojq: error"],
    ["/usr/bin/jq: try jq --help.", "<repo>/bin/gojq: try gojq --help."],
    ["old: no\nUsage:\told\n   or: old -n", "new: no\nUsage:\tnew\n   or: new -n"],
    ["jq: cannot open jq", "gojq: cannot open jq"],
  ];
  for (const [left, right] of alike) assert.equal(inStderr(left, right), undefined, left);

  const unlike = [
    ["old", "new"],
    ["jq: kept the old file", "gojq: kept the new file"],
    ["gojq: error", "jq: error"],
    ["usage: jq a.jq", "usage: gojq a.gojq"],
    ["usage: jq jq.txt", "usage: gojq gojq.txt"],
  ];
  for (const [left, right] of unlike) assert.equal(inStderr(left, right), "stderr", left);
});

Deno.test("a target's name in its results is data", () => {
  const printed = (left: string, right: string, exit_code = 0) =>
    fieldOf({ exit_code, stdout: left, stderr: "" }, { exit_code, stdout: right, stderr: "" });

  assert.equal(printed("old\n", "new\n"), "stdout");
  assert.equal(printed("old: 3\n", "new: 3\n"), "stdout");
  assert.equal(printed(`{"by":"jq"}`, `{"by":"gojq"}`), "stdout.by");
  assert.equal(inReply({ kept: "old: 3" }, { kept: "new: 3" }), "reply.kept");

  assert.equal(printed("usage: jq FILE", "usage: gojq FILE"), undefined);
  assert.equal(printed("jq: error", "gojq: error", 2), undefined);
});
