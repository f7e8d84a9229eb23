import assert from "node:assert/strict";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { checkVerdicts, filesOf, namesIn, sh, type Table } from "../support/tables.ts";

const PLACEHOLDERS: Table = {
  folders: [sh(`test "$PWD" = '{{scratch}}' -a '{{test_dir}}' = '{{ repo_root }}/badguys/tests'`)],
  runner_is_spliced: [`[[steps]]\nargv = ["{{runner}}", "{{issue_id}}"]\nstdout.equals = "<a b><666>"`],
  others_pass_through: [
    `[[steps]]\nargv = ["printf", "%s|", "{{.Id}}", "\${HOME}", '{"a":{"b":1}}']
stdout.matches = '^\\{\\{\\.Id\\}\\}\\|\\$\\{HOME\\}\\|\\{"a":\\{"b":1\\}\\}\\|$'`,
  ],
  escape: [`[[steps]]\nargv = ["echo", "{{{{scratch}}"]\nstdout.matches = '^\\{\\{scratch\\}\\}$'`],
  path_in_pattern_is_literal: [sh("echo '{{repo_root}}'", `stdout.matches = '^{{repo_root}}$'`)],
  wrong_expectation: [sh("echo no", `stdout = "{{issue_id}}"`), "assertion", `does not contain "666"`],
};

Deno.test("placeholders", async (t) => {
  const config = `${QUICK}issue_id = "666"\nrunner_cmd = ["printf", "<%s>", "a b"]\n`;
  using project = new TempProject(suite(config, filesOf(PLACEHOLDERS)), "c++ (new) $& {{x}}");
  await checkVerdicts(t, await project.report(), PLACEHOLDERS);
});

Deno.test("each case is a test of its own, with its variables", async () => {
  using project = new TempProject(suite(QUICK, {
    "test_exit.toml": `cases.two = { code = 2, rc = 2 }\ncases.either = { code = 3, rc = [1, 3] }
cases.wrong = { code = 4, rc = 5 }\n${sh("test ! -e mark && touch mark && exit {{code}}", `expect_rc = "{{rc}}"`)}`,
    "test_types.toml": `exclusive = "{{alone}}"
[cases."v1.0"]
alone = true
args = ["a b", 7]
day = 2024-02-01
file = "{{scratch}}/x"
literal = "{{{{day}}"
[[steps]]
argv = ["sh", "-c", 'printf "<%s>" "$mode" "$@"', "sh", "{{args}}", "{{day}}", "{{literal}}", "{{file}}"]
env.mode = "{{alone}}"
stdout.equals = "<true><a b><7><2024-02-01><{{{{day}}><{{scratch}}/x>"`,
    "test_whole_steps.toml": `cases.a.first = [{ write = "x", content = "" }]
steps = ["{{first}}", { path_exists = "x" }]`,
    ...tsTest(
      "test_code",
      `cases: { good: { want: /hi/ }, bad: { want: /ho/ } },
      run: (ctx) => [{ argv: ["echo", "hi"], stdout: ctx.vars.want }]`,
    ),
  }));
  const report = await project.report();
  assert.deepEqual(namesIn(report), [
    ...["test_code[good]", "test_code[bad]", "test_exit[two]", "test_exit[either]", "test_exit[wrong]"],
    ...["test_types[v1.0]", "test_whole_steps[a]"],
  ]);
  for (const test of report.tests) {
    if (/bad|wrong/.test(test.name)) assertFailed(test, "assertion");
    else assertPassed(test);
  }
  assertExit(await project.run(["-k", "test_exit[wrong]"]), 1, "test_exit.toml -k 'test_exit[wrong]'", "0 passed");
});

Deno.test("a test gives the same result however an editor saved it", async () => {
  const text = sh("printf 'é\\ntwo\\n'", `stdout.equals = """\né\ntwo\n"""\nstdout.contains = '''\né\ntwo'''`);
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const utf16 = new Uint8Array(Uint16Array.from(windows, (char) => char.charCodeAt(0)).buffer);
  using project = new TempProject(suite(`\ufeff${QUICK.replaceAll("\n", "\r\n")}`, {
    "test_clean.toml": text,
    "test_no_final_newline.toml": text.trimEnd(),
    "test_windows.toml": windows,
    "test_utf16.toml": utf16,
    "test_utf16_big_endian.toml": utf16.map((_, index) => utf16[index ^ 1]),
  }));
  assertExit(await project.run(), 0, "5 passed");
  project.write({ "badguys/tests/test_windows.toml": `${windows}stdot = "x"\r\n` });
  await assertRefused(project, [], "test_windows.toml:10: step 1: unknown key");
});
