import assert from "node:assert/strict";
import { ContinuousBugFixer } from "../../mod.ts";
import { assertExit, assertHas } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { calls, LOOP, loop, planted, repo, SHELL_RUNNER } from "./support.ts";

/** Runs the loop in this process, which is the cheaper way as long as no lane starts. */
async function assertRefused(project: TempProject, type: string, said: string, testPath?: string) {
  const { success, errorType, error } = await new ContinuousBugFixer(project.root).execute({ testPath });
  assert.deepEqual([success, errorType], [false, type], error);
  assertHas(error!, said);
}

const PASSING = `echo '<testsuite><testcase name="a"/></testsuite>' > "$1"`;

Deno.test("a test run that cannot be believed is never a success", async (t) => {
  const runs = [
    ["no report", "true", "wrote no report"],
    ["no tests", `echo '<testsuites/>' > "$1"`, "no tests were found"],
    ["only skips", `echo '<testsuite><testcase name="a"><skipped/></testcase></testsuite>' > "$1"`, "was skipped"],
    ["half a report", `echo '<testsuite><testcase name="a"/>' > "$1"`, "cannot be read"],
    ["an unexplained exit code", `${PASSING}; exit 3`, "exit code 3, but its report shows no failure"],
    ["a crash", `${PASSING}; kill -9 $$`, "SIGKILL"],
    ["a leak", `${PASSING}; sleep 100 >/dev/null 2>&1 &`, "left running"],
    ["a prohibited command", `PATH="$PATH:$PWD/bin"; decoy; ${PASSING}`, "prohibited"],
  ];
  using project = await repo({ "run_tests.sh": ". ../script", "bin/decoy": "#!/bin/sh\necho > ../decoy_ran\n" }, "");
  for (const [what, script, said] of runs) {
    await t.step(what, async () => {
      project.write({ "../script": script });
      assertExit(await loop(project), 1, "TestExecutionError", said);
    });
  }
  await t.step("a missing path", () => assertRefused(project, "TestExecutionError", "does not exist: nope", "nope"));
  assert.deepEqual([project.has("../decoy_ran"), calls(project)], [false, []]);
});

Deno.test("a test run that times out is an error", async () => {
  using project = await repo(
    { "run_tests.sh": `${PASSING}; sleep 100` },
    "",
    `${SHELL_RUNNER}\ntest_timeout_seconds = 0.5`,
  );
  assertExit(await loop(project), 1, "TestExecutionError", "test_timeout_seconds");
});

Deno.test("a dirty work tree is refused and left alone", async () => {
  using project = await repo(planted({ a: "bad" }), "echo ok > src/a");
  project.write({ "notes.txt": "mine", "src/a": "my edit", "src/__pycache__/a.pyc": "old" });
  const result = await loop(project);
  assertExit(result, 1, "dirty", "?? notes.txt", "M src/a");
  assert.deepEqual([result.error_type, project.read("src/a"), calls(project)], ["ConfigurationError", "my edit", []]);
  assert.doesNotMatch(result.error!, /__pycache__/);
});

Deno.test("a config that cannot work is a ConfigurationError", async () => {
  using project = new TempProject();
  const configs = [
    ["", "there is no default fixer"],
    [`fixer_cmd = ["no-such-fixer"]`, "no-such-fixer was not found"],
    [`fixer_cmd = ["true", "{{promt}}"]`, "unknown placeholder {{promt}}"],
    [`fixer_cmd = ["true"]\nskip_patterns = ["("]`, "skip_patterns"],
    [`fixer_cmd = ["true"]`, "not in a git repository"],
  ];
  for (const [settings, said] of configs) {
    project.write({ "badguys/config.toml": `[continuous_bug_fix]\n${settings}\n` });
    await assertRefused(project, "ConfigurationError", said);
  }
});

Deno.test("a missing git identity is found before the fixer is spent", async () => {
  using project = await repo(planted({ a: "bad" }), "");
  await project.git("config", "user.name", "");
  await assertRefused(project, "CommitError", "user.name");
  assert.deepEqual(calls(project), []);
});

Deno.test("a note in an unknown format is refused, not ignored", async () => {
  using project = await repo(planted({ a: "ok" }), "");
  project.write({ ".badguys/bug-fix/unfinished.json": `{"format_version": 2}` });
  await assertRefused(project, "ConfigurationError", "cannot read its note");
});

Deno.test("bad usage exits with 2", async () => {
  using project = new TempProject();
  assertExit(await project.run([LOOP, "--max-iterations", "0"]), 2, "at least 1");
  assertExit(await project.run([LOOP, "--commit-strategy", "bach"]), 2, "batch");
  assertExit(await project.run([LOOP, "tests/"]), 2, "--test-path");
});
