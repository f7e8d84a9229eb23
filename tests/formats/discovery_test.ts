import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { marking, PASSING } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";

Deno.test("tests of all three kinds are found in subfolders, in code-point order", async () => {
  using project = new TempProject(suite("", {
    "test_b.toml": PASSING,
    "test_C.js": `export const TEST = { name: "test_C", run: () => [] };`,
    "test_10.toml": PASSING,
    "test_9.toml": PASSING,
    "test_😀.toml": PASSING,
    "test_ｚ.toml": PASSING,
    ...tsTest("deep/er/test_z", "run: () => [], description", `import { description } from "../../helper.ts";`),
    "helper.ts": `export const description: string = "d";`,
    "test-dash.toml": PASSING,
    "test_notes.md": "",
  }));
  const ran = await project.run(["--list-tests"]);
  assertExit(ran, 0, "test-dash.toml is not run");
  assert.equal(ran.stdout, "test_z\ntest_10\ntest_9\ntest_C\ntest_b\ntest_ｚ\ntest_😀\n");
});

const ERRORS: Record<string, [content: string, says: string | RegExp]> = {
  "test_syntax.ts": ["export const TEST = {{", "test_syntax.ts"],
  "test_none.ts": ["export const other = 1;", "test_none.ts: exports no TEST"],
  "test_default.ts": ["export default {};", `exports no TEST (only "default")`],
  "test_name.ts": [`export const TEST = { name: "x", run: () => [] };`, `set name: "test_name"`],
  "test_norun.ts": [`export const TEST = { name: "test_norun" };`, /test_norun.ts: TEST: run/],
  "test_key.ts": [`export const TEST = { name: "test_key", makes_commit: true, run: () => [] };`, `"makesCommit"?`],
  "test_plan.ts": [
    `export const TEST = { name: "test_plan", cleanupPaths: [], run: () => [] };`,
    "belongs in the plan",
  ],
  "test_throws.ts": [`\nthrow new Error("at the top");`, "test_throws.ts:2: cannot be loaded: at the top"],
  "test_last_words.ts": [`Deno.stderr.writeSync(new TextEncoder().encode("the cause")); Deno.exit(3);`, "the cause"],
  "test_exits.ts": [
    `Deno.exit(0);\nexport const TEST = { name: "test_exits", run: () => [] };`,
    /test_exits.ts.*\n.*Deno.exit/,
  ],
  "test_import.ts": [`import "./gone.ts";`, /test_import.ts.*cannot be loaded.*gone.ts/],
  "test_mapped.ts": [`import "mapped";`, /Import "mapped" .*\n +at .*\n.*fix: import it by a relative path/],
  "test_toml.toml": ["[[steps]\n", /test_toml.toml:1:\d+: invalid TOML/],
  "test_blank.toml": ["", /test_blank.toml.*steps/],
  "sub/test_good.toml": [PASSING, "are both named test_good"],
};

Deno.test("all errors of discovery are reported together, and no test runs", async (t) => {
  const files = Object.fromEntries(Object.entries(ERRORS).map(([name, [content]]) => [name, content]));
  const good = { "test_good.toml": marking("ran"), ...tsTest("test_blameless", "run: () => []") };
  using project = new TempProject(suite("", { ...files, ...good }));
  const ran = await project.run();
  assertExit(ran, 1, `FAIL: ${Object.keys(ERRORS).length} errors in the test files; nothing was run`);
  for (const [name, [, says]] of Object.entries(ERRORS)) await t.step(name, () => assertHas(ran.stderr, says));
  assert.doesNotMatch(ran.output, /test_blameless/);
  assert.ok(!project.has("ran") && !project.has(".badguys/lock"));
});

Deno.test("no tests is a failure", async () => {
  using project = new TempProject(suite("", {}));
  await assertRefused(project, [], "FAIL: no tests found: there is no folder badguys/tests", "suite.tests_dir");
  project.write({ "badguys/tests/helper.ts": "" });
  await assertRefused(project, [], "FAIL: no tests found in badguys/tests", "fix: add a file");
});
