import assert from "node:assert/strict";
import { lineOf } from "./toml_lines.ts";

Deno.test("an entry of an inline list has its own line", () => {
  const text = `steps = [\n  { argv = ["a"] },\n  { argv = ["b"] },\n  { argv = ["c"],\n    rc = 1, },\n]`;
  assert.equal(lineOf(text, ["steps", "2", "argv"]), 4);
  assert.equal(lineOf(text, ["steps", "2", "rc"]), 5);
});

Deno.test("keys are found under headers, dotted and quoted, and never inside strings", () => {
  const text = [
    `note = """`,
    `[[steps]]`,
    `"""`,
    `[[steps]]`,
    `stdout.contains = "a"`,
    `[[ steps ]] # rc = 1`,
    `'odd key' = 1`,
    `[steps.env]`,
    `0 = "a"`,
  ].join("\n");
  const rows: [string[], number | undefined][] = [
    [["steps", "0"], 4],
    [["steps", "0", "stdout", "contains"], 5],
    [["steps", "0", "odd key"], 4],
    [["steps", "1", "odd key"], 7],
    [["steps", "1", "env", "0"], 9],
    [["absent"], undefined],
    [[], undefined],
  ];
  for (const [path, line] of rows) assert.equal(lineOf(text, path), line, path.join("."));
});

Deno.test("text that is not TOML has no lines", () => {
  assert.equal(lineOf("a = = 1", ["a"]), undefined);
});
