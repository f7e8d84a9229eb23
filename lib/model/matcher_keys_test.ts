import assert from "node:assert/strict";
import { nearest } from "../base/suggest.ts";
import { Capture } from "../process/capture.ts";
import { checkMatcher, endOfMatch } from "./matcher.ts";

const failure = async (matcher, text) => (await checkMatcher(matcher, Capture.of(text), "stdout"))?.summary;

Deno.test("not_matches, count, ignore_case and json", async () => {
  const cases = [
    [{ notMatches: "^b" }, "ab\n", undefined],
    [{ notMatches: "^b" }, "a\nb\n", "stdout matches /^b/m"],
    [{ notMatches: "^b", contains: "c" }, "a", `stdout has "c" 0 times`],
    [{ contains: "a.", count: 2 }, "a. ab a.", undefined],
    [{ matches: "a.", count: 2 }, "a. ab a.", "stdout has /a./m 3 times"],
    [{ contains: "a", count: 0 }, "a", `stdout has "a" 1 time`],
    [{ contains: "É", matches: "X$", equals: "ÉX", ignoreCase: true }, "éx", undefined],
    [{ notContains: "error", ignoreCase: true }, "ERROR", `stdout matches "error"`],
    [{ json: { a: [{ b: 1 }] } }, `{"a": [{"b": 1, "c": 2}], "d": 3}`, undefined],
    [{ json: { a: [{ b: 1 }] } }, `{"a": [{"b": "1"}]}`, "json.a[0].b in stdout is not as expected"],
    [{ json: {} }, "", "stdout is not JSON"],
    [{ json: false }, "true", "json in stdout is not as expected"],
  ];
  for (const [matcher, text, summary] of cases) assert.equal(await failure(matcher, text), summary);
});

Deno.test("a match ends where all that is looked for has been seen", () => {
  assert.equal(endOfMatch("b", "abab"), 2);
  assert.equal(endOfMatch({ contains: ["c", "a"] }, "abcd"), 3);
  assert.equal(endOfMatch({ matches: "a", count: 2 }, "abab"), 3);
});

Deno.test("no hint suggests the opposite check", () => {
  const known = ["matches", "equals", "contains", "not_contains", "path_exists", "path_absent", "called"];
  for (const typed of ["not_matches", "notEquals", "no_match", "path_not_exists", "not_called", "doesnt_match"]) {
    assert.equal(nearest(typed, known), undefined, typed);
  }
  assert.equal(nearest("contain", ["not_contains"]), undefined);
  assert.equal(nearest("not_contain", known), "not_contains");
  assert.equal(nearest("nt_contains", known), "not_contains");
  assert.equal(nearest("path_absnet", known), "path_absent");
});
