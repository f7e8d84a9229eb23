import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { assertRefused, listTests } from "../support/without_lanes.ts";
import { namesIn, sh } from "../support/tables.ts";

const STATE = ".badguys/last_failed.json";
const failsWhileBroken = (name: string) => sh(`test ! -e {{repo_root}}/broken_${name}`);
const FILES = suite(QUICK, {
  "test_0.toml": "is_guard = true\nsteps = []",
  ...Object.fromEntries(["a", "b", "c"].map((name) => [`test_${name}.toml`, failsWhileBroken(name)])),
});

Deno.test("--last-failed follows each test's latest result", async () => {
  using project = new TempProject({ ...FILES, broken_a: "", broken_c: "" });
  assertExit(await project.run(["--last-failed"]), 1, "no failures are on record", "2 passed, 2 failed");
  Deno.removeSync(project.path("broken_a"));
  assert.deepEqual(namesIn(await project.report(["--last-failed", "-k", "test_a"])), ["test_0", "test_a"]);
  assert.deepEqual((await listTests(project, ["--last-failed"])).names, ["test_0", "test_c"]);
  await assertRefused(project, ["--last-failed", "-k", "test_b"], "none of those that match failed last time");
});

Deno.test("a state file of version 1 is read, and other suites keep their part of it", async () => {
  const stored = Deno.readTextFileSync(new URL("fixtures/last_failed_v1.json", import.meta.url));
  using project = new TempProject({ ...FILES, [STATE]: stored });
  assert.deepEqual(namesIn(await project.report(["--last-failed"])), ["test_0", "test_b"]);
  assert.deepEqual(JSON.parse(project.read(STATE)).suites["other/config.toml"], ["test_a"]);
});

Deno.test("a damaged state file is refused, and a plain run replaces it", async () => {
  using project = new TempProject({ ...FILES, [STATE]: `{"version": 1, "sui`, broken_b: "" });
  await assertRefused(project, ["--last-failed"], "is damaged", "run once without --last-failed");
  assertExit(await project.run(), 1, "3 passed, 1 failed");
  assert.deepEqual((await listTests(project, ["--last-failed"])).names, ["test_0", "test_b"]);
  Deno.removeSync(project.path(STATE));
  Deno.mkdirSync(project.path(STATE));
  assertExit(await project.run(), 1, "cannot record the failures", "3 passed, 1 failed");
});
