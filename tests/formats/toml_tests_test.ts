import assert from "node:assert/strict";
import { basename } from "node:path";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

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
  one_is_advised: [
    `[[steps]]\nargv = ["./badguys/tests/tool"]`,
    "spawn_error",
    "write {{repo_root}}/badguys/tests/tool",
  ],
};

const CASES = {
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
  "test_described.toml": `cases.a.why = "a remark"\n[[steps]]\npath_absent = "a"\n`,
};

const savedOnWindows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const TEXT = sh("printf 'é\\ntwo\\n'", `stdout.equals = """\né\ntwo\n"""\nstdout.contains = '''\né\ntwo'''`);
const UTF16 = new Uint8Array(Uint16Array.from(savedOnWindows(TEXT), (char) => char.charCodeAt(0)).buffer);
const SAVED = {
  "test_clean.toml": TEXT,
  "test_no_final_newline.toml": TEXT.trimEnd(),
  "test_windows.toml": savedOnWindows(TEXT),
  "test_utf16.toml": UTF16,
  "test_utf16_big_endian.toml": UTF16.map((_, index) => UTF16[index ^ 1]),
};

Deno.test("TOML tests", async (t) => {
  const config = savedOnWindows(`${QUICK}issue_id = "666"\nrunner_cmd = ["printf", "<%s>", "a b"]\n`);
  const files = { ...filesOf(PLACEHOLDERS), ...CASES, ...SAVED, "tool": "#!/bin/sh\n" };
  using project = new TempProject(suite(config, files), "c++ (new) $& {{x}}");
  const report = await project.report();

  await t.step("placeholders", (t) => checkVerdicts(t, report, PLACEHOLDERS));

  await t.step("each case is a test of its own, with its variables", async () => {
    const tests = report.tests.filter(({ file }) => basename(file) in CASES);
    assert.deepEqual(tests.map(({ name }) => name), [
      ...["test_code[good]", "test_code[bad]", "test_described[a]"],
      ...["test_exit[two]", "test_exit[either]", "test_exit[wrong]", "test_types[v1.0]", "test_whole_steps[a]"],
    ]);
    for (const test of tests) {
      if (/bad|wrong/.test(test.name)) assertFailed(test, "assertion");
      else assertPassed(test);
    }
    assertExit(await project.run(["-k", "test_exit[wrong]"]), 1, "test_exit.toml -k 'test_exit[wrong]'", "0 passed");
  });

  await t.step("a test gives the same result however an editor saved it", () => {
    for (const file of Object.keys(SAVED)) assertPassed(report.test(basename(file, ".toml")));
  });
});

Deno.test("an error in a file that was saved on Windows has its line", async () => {
  using project = new TempProject(suite(QUICK, { "test_windows.toml": savedOnWindows(`${TEXT}stdot = "x"\n`) }));
  await assertRefused(project, [], "test_windows.toml:10: step 1: unknown key");
});
