import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

const STEP = `[[steps]]\nargv = ["true"]\n`;

/** A file, and what its error says after its name. */
const BAD: Record<string, [string | Uint8Array, ...string[]]> = {
  top_key: [`\nmakes_comit = true\n${STEP}`, `:2: unknown key "makes_comit"`, `did you mean "makes_commit"?`],
  camel_case: [`${STEP}expectRc = 1\n`, `:3: step 1: unknown key "expectRc"`, `did you mean "expect_rc"?`],
  second_step: [`${STEP}${STEP}stderr.contain = "x"\n`, ":5: step 2: stderr: unknown key", `"contains"?`],
  step_kind: [`[[steps]]\nagrv = ["true"]\n`, ":2: step 1:", `did you mean "argv"?`],
  two_kinds: [`${STEP}path_exists = "x"\n`, "step 1: one step cannot have both argv and path_exists"],
  shell_line: [`[[steps]]\nargv = "git status"\n`, ":2: step 1: argv: is one string"],
  number_in_argv: [`[[steps]]\nargv = ["sleep", 1]\n`, ":2: step 1: argv[1]: expected text in quotes, got 1"],
  quoted_number: [`${STEP}expect_rc = "1"\n`, ":3: step 1: expect_rc: expected a number"],
  signal: [`${STEP}expect_signal = "TERM"\n`, ":3:", `did you mean "SIGTERM"?`],
  both_endings: [`${STEP}expect_rc = 1\nexpect_signal = "SIGINT"\n`, "has both expect_rc and expect_signal"],
  decimal_mode: [`[[steps]]\nwrite = "x"\ncontent = ""\nmode = 755\n`, ":4:", "0o755"],
  quoted_xfail: [`xfail = "false"\n${STEP}`, ":1: xfail:", "would excuse a failure"],
  empty_matcher: [`${STEP}stdout = ""\n`, ":3:", "asserts nothing"],
  pattern: [`${STEP}stdout.matches = "("\n`, ":3: step 1: stdout.matches:"],
  empty_file: ["", "steps: is missing", "[[steps]]"],
  single_brackets: [`[steps]\nargv = ["true"]\n`, ":1: steps: is one table, not a list", "[[steps]]"],
  below_step: [`${STEP}workdir = "scratch"\n`, `:3: step 1: "workdir" is a key of the whole test`, "move it above"],
  below_case: [`[cases.a]\nmakes_commit = true\n${STEP}`, `:2: cases.a: "makes_commit" is a key of the whole test`],
  wrong_name: [`name = "test_other"\n${STEP}`, ":1: name:", "is not the file's stem"],
  syntax: [`${STEP}stdout = hello\n`, ":3:10: invalid TOML", "| stdout = hello"],
  repeated_key: [`${STEP}argv = ["false"]\n`, ":3:", "invalid TOML"],
  curly_quotes: [`${STEP}stdout = “hello”\n`, ":3:", "curly quotes"],
  cr_endings: [STEP.replaceAll("\n", "\r"), ":1:", "LF or CRLF"],
  pasted_fence: [`\`\`\`toml\n${STEP}\`\`\`\n`, ":1:", "remove the ``` lines"],
  merge_conflict: [`${STEP}<<<<<<< HEAD\n`, ":3:", "merge conflict"],
  latin1: [new Uint8Array([...new TextEncoder().encode(`${STEP}# caf`), 0xe9, 10]), ":3: not valid UTF-8"],
  placeholder: [`${STEP}cwd = "{{scrach}}"\n`, ":3: step 1: cwd: unknown placeholder", "did you mean {{scratch}}?"],
  go_template: [`${STEP}stdout = "{{end}}"\n`, "unknown placeholder {{end}}", "write {{{{"],
  no_issue: [`${STEP}stdout = "{{issue_id}}"\n`, "{{issue_id}} has no value", "suite.issue_id"],
  no_target: [`[[steps]]\nargv = ["{{target}}"]\n`, "{{target}} has no value"],
  runner_in_word: [sh("{{runner}} --help"), "{{runner}} is a list"],
  case_lacks: [`cases.a.x = 1\ncases.b = {}\n${STEP}stdout = "{{x}}"\n`, ":5: case b: step 1: stdout: unknown"],
  case_type: [`cases.a.rc = "one"\n${STEP}expect_rc = "{{rc}}"\n`, "case a: step 1: expect_rc: expected a number"],
  case_empty_text: [`cases.a.x = ""\n${STEP}stdout = "{{x}}"\n`, "case a", "asserts nothing"],
  case_name: [`cases."a b" = {}\n${STEP}`, ":1:", "is not a valid name"],
  case_built_in: [`cases.a.scratch = "x"\n${STEP}`, "built-in placeholder"],
  case_unused: [`[cases.a]\nstderr = "x"\n${STEP}# {{stderr}}\n`, ":2: cases.a.stderr: is never used", "{{stderr}}"],
  case_misspelt: [`cases.a.says = "x"\n${STEP}stdout = "{{sais}}"\n`, "did you mean {{says}}?"],
  write_variable: [`[[steps]]\nwrite = "$HOME/.rc"\ncontent = ""\n`, ":2:", "no shell expands it"],
  write_tilde: [`[[steps]]\nwrite = "~/.rc"\ncontent = ""\n`, ":2:", "no shell expands it", "put ./ in front"],
  absent_tilde: [`[[steps]]\npath_absent = "~/.rc"\n`, ":2:", "no shell expands it"],
  posix_class: [`${STEP}stdout.matches = '[[:digit:]]+'\n`, ":3:", "POSIX class"],
  ready_at_once: [`${STEP}background = "a"\nready.not_contains = "error"\n`, "ready holds before"],
  ready_stream_at_once: [`${STEP}background = "a"\nready.stderr.equals = ""\n`, "ready holds before"],
  no_cases: [`cases = {}\n${STEP}`, "would never run"],
  stub_typo: [`stubs.curl = {}\n[[steps]]\ncalled = "crul"\n`, ":3: step 1: called:", `did you mean "curl"?`],
  stub_path: [`stubs."../x" = {}\n${STEP}`, "is not a program's name"],
  stop_unknown: [`[[steps]]\nstop = "server"\n`, `step 1: nothing runs in the background as "server"`],
  background_expects: [`${STEP}background = "a"\nexpect_rc = 1\n`, "move it to the stop step"],
  background_timeout: [`${STEP}background = "a"\ntimeout_seconds = 1\n`, "no ready to wait for"],
  ready_alone: [`${STEP}ready = "up"\n`, "has ready, but no background"],
  ready_typo: [
    `${STEP}background = "a"\nready.pth = "x"\n`,
    `unknown key "pth"`,
    `did you mean "path"?`,
  ],
  too_large: [`#${"x".repeat(4 * 1024 * 1024)}\n${STEP}`, "larger than the limit of 4 MB"],
  deep_lists: [`x = ${"[".repeat(100_000)}\n`, "limit of 64 levels"],
  deep_keys: [`${"a.".repeat(100_000)}a = 1\n`, "limit of 64 levels"],
};

Deno.test("every error in the TOML tests is reported, with its place and its fix, before any test runs", async (t) => {
  const files = Object.entries(BAD).map(([name, [text]]) => [`test_${name}.toml`, text]);
  using project = new TempProject(
    suite(QUICK, { ...Object.fromEntries(files), "test_0.toml": sh("touch {{repo_root}}/ran") }),
  );
  const report = await project.report();
  assertExit(report, 1, `${files.length} errors in the test files`);
  assert.equal(project.has("ran"), false);
  const errors = report.error!.split(/^- badguys\/tests\//m);
  for (const [name, [, ...says]] of Object.entries(BAD)) {
    await t.step(name, () => assertHas(errors.find((text) => text.startsWith(`test_${name}.toml`)) ?? "", ...says));
  }
});

Deno.test("a file that is nearly a test draws a warning, and a helper does not", async () => {
  const near = ["Test_x.toml", "test-x.toml", "test_x.TOML", "test_x.toml.txt", "test_x.yml", "x_test.ts", "test.toml"];
  const unrelated = ["testutil.ts", "testdata.toml", "latest.toml", "test_x.d.ts", "test_x.step1.stdout.snap"];
  const names = [...near, "testPush.ts", ...unrelated, "data/app.test.js"];
  using project = new TempProject(suite(QUICK, {
    ...Object.fromEntries(names.map((name, index) => [`${index}/${name}`, ""])),
    [`${names.length - 1}/test_real.toml`]: `fixture = "data"\n${STEP}`,
  }));
  const ran = await project.run(["-q"]);
  assertExit(ran, 0, "1 passed");
  const warned = [...ran.stderr.matchAll(/^warning: \S+\/(\S+) is not run/gm)].map(([, name]) => name);
  assert.deepEqual(warned, [...near, "testPush.ts"]);
});
