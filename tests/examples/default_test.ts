import assert from "node:assert/strict";
import { HAS_KERNEL_GUARD, UNDER_LISTENER } from "../guards/support.ts";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { CLI, start } from "../support/project.ts";
import { copyOfSuites, sabotage } from "./copy.ts";

/** Tests are picked by path, which spares loading the other TypeScript files. */
const SWEEP = "suites/tests/test_sweep.ts";

Deno.test("the default suite is green, and leaves the repo as it was", async () => {
  using project = copyOfSuites();
  await project.commitAll();
  const head = await project.git("rev-parse", "HEAD");
  // A sample, since the whole sweep starts the runner hundreds of times. `.ci/run` runs it whole.
  const report = await project.report(["-j1", "--max-points", "4"]);
  assertExit(report, 0);
  assert.equal(report.tests[0].name, "test_000_smoke");
  assert.ok(new Set(report.tests.map(({ file }) => file)).size >= 12);
  report.tests.filter(({ name }) => name !== "test_sweep" || HAS_KERNEL_GUARD).forEach(assertPassed);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.equal(await project.git("rev-parse", "HEAD"), head);
});

Deno.test("a broken runner gets a report that is enough to act on", async () => {
  using project = copyOfSuites();
  sabotage(project, "suites/patch_runner/repo.ts", "if (changes)", "if (false)");
  const ran = await project.run(["-q", "suites/tests/test_dirty_repo.toml"]);
  assertExit(
    ran,
    1,
    "--- FAIL: test_dirty_repo",
    /file: +suites\/tests\/test_dirty_repo\.toml/,
    /step: +2/,
    /command: .*patch_runner\/main\.ts.* 666 'Fix the greeting' patches\/fix\.patch/,
    /expected: +exit code 3/,
    /actual: +exit code 1/,
    "| error: the patch does not apply",
    /^ +fix: +\w/m,
    "1 passed, 1 failed",
  );
  assert.match(project.read(ran.stdout.match(/^ +log: +(.+)/m)![1]), /the patch does not apply/);
  assert.match(ran.stdout, /^ +rerun: .* suites\/tests\/test_dirty_repo\.toml$/m);
});

Deno.test("the suite sees other kinds of breakage too", async (t) => {
  using project = copyOfSuites();
  const runner = "suites/patch_runner";
  sabotage(project, `${runner}/bundle.ts`, `bundlesIn("unsuccessful").at(-1)`, `bundlesIn("unsuccessful")[0]`);
  sabotage(project, `${runner}/bundle.ts`, "patch not found", "oops");
  sabotage(project, `${runner}/repo.ts`, `"-m", "-u"`, `"-m", "-u", "--dry-run"`);
  const tests = ["suites/tests/test_rerun_latest.ts", "suites/tests/test_missing_patch.toml", SWEEP];
  const report = await project.report(["-j1", ...tests, "--only", "disk:write:.git/index.lock:1"]);

  assertFailed(report.test("test_rerun_latest"), "assertion", "Issue 9");
  assertFailed(report.test("test_missing_patch"), "assertion", "patch not found", "oops");
  await t.step({
    name: "the sweep catches a runner that does not undo half a merge",
    ignore: !HAS_KERNEL_GUARD,
    fn: () => assertFailed(report.test("test_sweep"), "fault", "neither unchanged nor fully patched"),
  });
});

Deno.test("a runner that cannot start fails the guard, and nothing else runs", async () => {
  using project = copyOfSuites();
  sabotage(project, "suites/patch_runner/main.ts", "./output.ts", "./gone.ts");
  const report = await project.report();
  assertExit(report, 1);
  assertFailed(report.test("test_000_smoke"), "assertion", "gone.ts");
  assert.equal(report.tests.filter(({ status }) => status !== "skipped").length, 1);
});

Deno.test("the sweep is skipped in portable mode", async () => {
  using project = copyOfSuites();
  sabotage(project, "suites/config.toml", "[safety]", `[safety]\nmode = "portable"`);
  assertExit(await project.run([SWEEP]), 0, "--- SKIP: test_sweep (faults need the kernel guard)");
});

Deno.test("and where auto mode falls back to it", { ignore: !HAS_KERNEL_GUARD }, async () => {
  using project = copyOfSuites();
  const ran = await start([...UNDER_LISTENER, ...CLI, SWEEP], project.root).finished;
  assertExit(ran, 0, "--- SKIP: test_sweep (faults need the kernel guard)");
});
