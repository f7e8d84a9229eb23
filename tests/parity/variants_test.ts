import assert from "node:assert/strict";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { configWith, ECHO } from "./support.ts";

const TWO_TARGETS = `${configWith({ old: ECHO, new: ECHO })}capabilities = ["undo"]\n`;
const RUN = `[[steps]]\nargv = ["{{target}}"]\n`;

Deno.test("a test runs once for each of its targets that is capable, and a misspelt capability is named", async () => {
  using project = new TempProject(suite(TWO_TARGETS, {
    "deep/implementation/test_nested.toml": RUN,
    "parity/test_cases.toml": `cases = { a = {}, b = {} }\n${RUN}`,
    "parity/test_misspelt.toml": `requires = ["unod"]\n${RUN}`,
    "parity/test_named.toml": `targets = ["new"]\n${RUN}`,
    "parity/test_requires.toml": `requires = ["undo"]\n${RUN}`,
    "test_all.toml": `targets = "all"\n${RUN}`,
    "test_plain.toml": "steps = []\n",
  }));
  const report = await project.report();
  assertExit(report, 0);
  assert.deepEqual(report.tests.map(({ name, status, skip_reason }) => `${name} ${skip_reason ?? status}`), [
    "test_nested[old] passed",
    "test_nested[new] passed",
    "test_cases[old][a] passed",
    "test_cases[old][b] passed",
    "test_cases[new][a] passed",
    "test_cases[new][b] passed",
    `test_misspelt[old] old lacks the capability unod, as do all targets; did you mean "undo"?`,
    `test_misspelt[new] new lacks the capability unod, as do all targets; did you mean "undo"?`,
    "test_named[new] passed",
    "test_requires[old] old lacks the capability undo",
    "test_requires[new] passed",
    "test_all[old] passed",
    "test_all[new] passed",
    "test_plain passed",
  ]);

  // A run that passes ends with a table by target.
  const ran = await project.run(["-k", "requires or plain"]);
  assertExit(ran, 0);
  assertHas(ran.stdout, /\ntarget +passed +failed +skipped\nold +0 +0 +1\nnew +1 +0 +0\n\n2 passed, 0 failed.*\n$/);
});

Deno.test("in a suite with no targets such a test fails, and the rest run", async () => {
  using project = new TempProject(suite("", {
    "parity/test_folder.toml": `compare = true\n${RUN}`,
    "test_named.toml": `targets = ["old"]\nrequires = ["undo"]\n${RUN}`,
    "test_plain.toml": "steps = []\n",
  }));
  const report = await project.report();
  assertFailed(report.test("test_folder"), "error", "the suite has no targets", "[targets.NAME]");
  assertFailed(report.test("test_named"), "error", "the suite has no targets");
  assertPassed(report.test("test_plain"));
});

Deno.test("keys that would do nothing are refused before any test runs", async () => {
  using project = new TempProject(suite(TWO_TARGETS, {
    "test_compare.toml": "compare = true\nsteps = []\n",
    "test_requires.toml": `requires = ["undo"]\nsteps = []\n`,
    "test_typo.toml": `targets = ["neww"]\nsteps = []\n`,
    "parity/test_ignore.toml": `ignore = ["time"]\nsteps = []\n`,
    "parity/test_alone.toml": `targets = ["new", "new"]\ncompare = true\nsteps = []\n`,
    "parity/test_runner.toml":
      `compare = true\nrequires_commands = ["{{target}}"]\nsteps = [{ argv = ["{{runner}}"] }]`,
  }));
  await assertRefused(
    project,
    [],
    "6 errors",
    "test_runner.toml:1: compare: no step uses the target",
    "has compare, but runs on no targets",
    "has requires, but runs on no targets",
    `did you mean "new"`,
    "has ignore or tolerance, but compares nothing",
    "has compare, but names only one target",
  );
});

Deno.test("targets and cases multiply against the commit limit", async () => {
  using project = new TempProject(suite(TWO_TARGETS, {
    "parity/test_commit.toml": `makes_commit = true\ncompare = true\ncases = { a = {}, b = {} }\n${RUN}`,
  }));
  const says = ["4 commit test executions", "test_commit[new][b]", "--commit-limit 4"];
  await assertRefused(project, ["--commit-limit", "3"], ...says);
  assertExit(await project.run(["--commit-limit", "2", "--target", "old"]), 0, "2 passed");
});
