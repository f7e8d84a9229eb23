import assert from "node:assert/strict";
import { findProgram } from "../../lib/process/find_program.ts";
import { addSabotaged, sabotage } from "../examples/copy.ts";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { copyOfSuite } from "./support.ts";

const CONFIG = ["--config", "suites/shells/config.toml", "-j1"];
const lacks = (shell: string) => findProgram(shell, Deno.env.get("PATH") ?? "", "/") === undefined;

Deno.test("bash and dash fail alike", { ignore: lacks("bash") || lacks("dash") }, async (t) => {
  using project = copyOfSuite("shells");
  addSabotaged(
    project,
    "suites/shells/tests/parity/test_codes_differ.toml",
    "test_strict",
    `ignore = ["exit_code"]`,
    "",
  );
  const report = await project.report([...CONFIG, "parity"]);

  assertExit(report, 1);
  assert.equal(report.error, undefined);
  const shipped = report.tests.filter(({ name }) => !name.startsWith("test_strict"));
  assert.deepEqual(
    shipped.filter(({ status, notes }) => status !== "passed" || notes).map((one) => [one.name, one.skip_reason]),
    [["test_failed_stage_of_pipe[dash]", "dash lacks the capability arrays"]],
  );

  await t.step("but for the codes that the suite ignores", () => {
    for (const name of ["unset_variable", "bad_redirect", "bad_cd"]) {
      const test = report.test(`test_strict[dash][${name}]`);
      assertFailed(test, "parity", "at step 2 of 2", "exit_code = 1 (bash)", "exit_code = 2 (dash)");
    }
  });
});

Deno.test("a missing shell is skipped visibly, and the other still runs", { ignore: lacks("bash") }, async () => {
  using project = copyOfSuite("shells");
  sabotage(project, "suites/shells/config.toml", `cmd = ["dash"]`, `cmd = ["absent-dash"]`);
  const report = await project.report([
    ...CONFIG,
    "parity/test_exit_trap.toml",
    "parity/test_failed_stage_of_pipe.toml",
  ]);
  assert.equal(report.code, 0, report.output);
  for (const test of report.tests) {
    if (test.name.includes("[bash]")) assertPassed(test);
    else assert.match(test.skip_reason ?? "", /absent-dash not found|lacks the capability/);
  }
  assert.match(report.test("test_exit_trap[bash]").notes?.[0] ?? "", /^not compared/);
});

/** Some systems have other coreutils under the same names, and those have other differences. */
function lacksGnu(): boolean {
  const { stdout } = new Deno.Command("env", { args: ["--version"], stderr: "null" }).outputSync();
  return !new TextDecoder().decode(stdout).includes("(GNU coreutils)");
}

Deno.test("GNU coreutils and busybox differ only as is known", { ignore: lacks("busybox") || lacksGnu() }, async () => {
  using project = copyOfSuite("shells");
  // The same test without its known difference must find it.
  const folder = "suites/shells/tests/coreutils";
  const known = /\[\[known_differences]]\n(?:.+\n)+/;
  project.write({
    [`${folder}/test_unexcused.toml`]: project.read(`${folder}/test_changing_files.toml`).replace(known, ""),
  });

  const report = await project.report([...CONFIG, "coreutils", "-k", "not unexcused or sticky"]);
  const others = report.tests.filter(({ status }) => status !== "passed");
  assert.deepEqual(others.map(({ name }) => name), ["test_unexcused[busybox][sticky]"], report.output);
  assertFailed(others[0], "parity", "files[new].mode = 0o1755 (gnu)", "files[new].mode = 0o1777 (busybox)");
});
