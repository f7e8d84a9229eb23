import assert from "node:assert/strict";
import { runOf, type TestCase } from "./test_case.ts";
import { describeHarms, harmsIn, objectionTo } from "./verdict.ts";

function run(statuses: Record<string, TestCase["status"]>) {
  const cases = Object.entries(statuses).map(([name, status]) => ({
    name,
    status,
    file: "f",
    message: "",
    traceback: "",
  }));
  return runOf(cases);
}

Deno.test("a fix counts only if its test passes and no other is harmed", () => {
  const before = run({ a: "failed", b: "passed", c: "failed" });
  const [target] = before.values();
  const judge = (after: Record<string, TestCase["status"]>) => {
    const harms = harmsIn(before, run(after));
    return objectionTo(target, before, run(after)) ?? (harms.length > 0 ? describeHarms(harms) : undefined);
  };

  assert.equal(judge({ a: "passed", b: "passed", c: "failed" }), undefined);
  assert.equal(judge({ "a > step": "passed", b: "passed", c: "passed" }), undefined);
  assert.match(judge({ a: "failed", b: "passed", c: "failed" })!, /still fails/);
  assert.match(judge({ a: "skipped", b: "passed", c: "failed" })!, /it is now skipped/);
  assert.match(judge({ b: "passed", c: "failed" })!, /it is now missing/);
  assert.match(judge({ a: "passed", b: "failed", c: "failed" })!, /b \(passed before, now failed\)/);
  assert.match(judge({ a: "passed", b: "passed", c: "skipped" })!, /c \(failed before, now skipped\)/);
  assert.match(judge({ a: "passed", b: "passed", c: "failed", d: "failed" })!, /d \(new, and fails\)/);
  assert.equal(judge({ a: "passed", b: "passed", "c > 1": "passed", "c > 2": "failed" }), undefined);
});
