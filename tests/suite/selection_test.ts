import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { FAILING, marking, PASSING, QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { assertRefused, listTests } from "../support/without_lanes.ts";

Deno.test("include applies first, then exclude, and flags add to the config", async () => {
  const tests = Object.fromEntries(["a1", "a2", "a22", "b", "c"].map((name) => [`test_${name}.toml`, PASSING]));
  using project = new TempProject(suite(`[filters]\ninclude = ["test_a?"]\nexclude = ["test_a1"]`, tests));
  const flags = ["--include", "test_c", "--include", "test_b", "--exclude", "test_b", "--exclude", "test_a2.toml"];
  const { names, notices } = await listTests(project, flags);
  assertHas(notices, `exclude "test_a2.toml" matches no test`, `"test_a2"?`);
  assert.deepEqual(names, ["test_a2", "test_c"]);
});

Deno.test("the guard must survive the filters", async () => {
  using project = new TempProject(
    suite(QUICK, { "test_a.toml": PASSING, "test_z.toml": `is_guard = true\n${PASSING}` }),
  );
  await assertRefused(project, ["--include", "test_a"], /^FAIL: guard test not found: test_z\nfix: .*--include/m);
});

Deno.test("a run of one file reads no other, but for the guard, however that is declared", async () => {
  using project = new TempProject(suite(QUICK, {
    "test_a.toml": PASSING,
    "test_broken.toml": "[[steps",
    "fields.js": `export const FIELDS = { isGuard: true };`,
    "test_z.js":
      `import { FIELDS } from "./fields.js";\nexport const TEST = { name: "test_z", ...FIELDS, run: () => [] };`,
  }));
  assertExit(await project.run(["test_a.toml"]), 0, /PASS: test_z.*\n.*PASS: test_a/, "2 passed");
  assertExit(await project.run(["badguys/tests"]), 1, "test_broken.toml:1");
});

Deno.test("a run of one file refuses its namesake, as a full run does", async () => {
  using project = new TempProject(suite(QUICK, { "test_a.toml": PASSING, "sub/test_a.toml": FAILING }));
  await assertRefused(project, ["test_a.toml"], "are both named test_a");
});

Deno.test("a run of one file does not take Markdown in a fixture for the guard", async () => {
  using project = new TempProject(suite(QUICK, {
    "test_a.toml": PASSING,
    "test_owner.toml": `fixture = "data"\n${PASSING}`,
    "data/test_notes.md": "+++\nis_guard = true\n+++\n## Never run\n```console\n$ false\n```\n",
  }));
  assert.deepEqual((await listTests(project, ["test_a.toml"])).names, ["test_a"]);
});

Deno.test("a guard that fails or is skipped stops the run, unless the config says otherwise", async () => {
  const guard = `[guard]\nguard_test_name = "test_z"\n`;
  using project = new TempProject(
    suite(guard, { "test_a.toml": marking("ran"), "test_z.toml": `skip = true\n${PASSING}` }),
  );
  assertExit(await project.run(), 1, "test_z was skipped, so it has not passed; 1 test did not run");
  project.write({ "badguys/tests/test_z.toml": FAILING });
  assertExit(await project.run(), 1, "the guard test test_z failed", "0 passed, 1 failed, 0 skipped");
  assert.ok(!project.has("ran"));
  project.write({ "badguys/config.toml": `${guard}abort_on_guard_fail = false` });
  assertExit(await project.run(), 1, "1 passed, 1 failed, 0 skipped");
});

Deno.test("the commit limit counts executions, before any test runs", async () => {
  using project = new TempProject(suite("", {
    "test_a.toml": marking("ran"),
    "test_cases.toml": `makes_commit = true\ncases = { x = {}, y = {} }\n${PASSING}`,
    "test_one.toml": `makes_commit = true\n${PASSING}`,
  }));
  await assertRefused(project, [], "  test_cases[x]\n  test_cases[y]\n  test_one\nfix: ", "--commit-limit 3");
  await assertRefused(project, ["--exclude", "test_cases", "--repeat", "2"], "test_one (2 times)");
  assert.ok(!project.has("ran"));
  assertExit(await project.run(["--commit-limit", "3"]), 0, "4 passed");
});
