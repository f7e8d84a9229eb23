import assert from "node:assert/strict";
import { assertFailed, assertPassed } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { checkVerdicts, filesOf, type Table } from "../support/tables.ts";
import { FENCED, steps } from "./support.ts";

const TREE = `shell = "mkdir -p a/b && echo 1 >a/b/c && echo 2 >.hidden && ln -s a link"`;
const changing = (script: string, changes: string) => steps("", TREE, `shell = "${script}", changes = ${changes}`);
const BOTH = `shell = "echo 1; echo 2 >&2; echo 3"`;
const LOCKED = `shell = "mkdir d && chmod 555 d"`;

const TABLE: Table = {
  output_keeps_the_order: [steps("", `${BOTH}, output.equals = "1\\n2\\n3\\n"`)],
  output_differs: [steps("", `${BOTH}, output.equals = "1\\n3\\n2\\n"`), "assertion", "output is not the expected"],
  output_adds_no_variables: [steps(
    `env = { "a.b" = "1" }`,
    `argv = ["env"], output = { contains = "a.b=1", not_matches = "^(OLD)?PWD=" }`,
  )],
  output_of_a_missing_program: [steps("", `argv = ["./gone"], expect_rc = 127, output = "gone"`), "spawn_error"],
  stdin_file: [steps("", `write = "in", content = "x"`, `argv = ["cat"], stdin_file = "in", stdout.equals = "x"`)],
  stdin_file_is_missing: [steps("", `argv = ["cat"], stdin_file = "in"`), "error", "no file in for stdin"],

  a_capture_stays_text: [steps(
    "",
    `write = "in", content = "id=$(touch hit) 'a.*\\n"`,
    `argv = ["cat", "in"], capture.id = 'id=(.*)'`,
    `shell = '''printf '%s\\n' {{id}} "{{id}}" '{{id}}' ''', stdout = { matches = "^{{id}}$", count = 3 }, changes = "none"`,
  )],
  nothing_to_capture: [steps("", `shell = "echo a", capture.id = '(\\d)'`), "assertion", "nothing to capture as id"],
  used_before_captured: [steps("", `shell = "echo {{id}}", capture.id = '(.)'`), "error", "{{id}} has no value yet"],
  braces_in_data_stay: [steps("", `argv = ["echo", "{{{{port}}"], stdout.matches = '^..port..$'`)],

  no_changes: [changing("cat a/b/c; touch .hidden", `"none"`)],
  a_hidden_change: [changing("echo 3 >.hidden", `"none"`), "assertion", "modified .hidden"],
  a_change_of_mode: [changing("chmod 700 a", `"none"`), "assertion", "modified a (mode 0o755 to 0o700)"],
  a_changed_link: [changing("ln -sfn a/b link", `"none"`), "assertion", "modified link"],
  a_change_of_scratch_itself: [changing("chmod 700 .", `"none"`), "assertion", "modified . (mode"],
  an_empty_folder: [changing("mkdir new", `"none"`), "assertion", "created new"],
  listed_changes: [changing(
    "mkdir -p x/y; : >x/y/z.log; : >'[q]'; rm -r a; echo >>.hidden",
    `{ created = ["x/**/*.log", "[q]"], modified = [".h*"], deleted = ["a"] }`,
  )],
  a_folder_hides_nothing: [changing("mkdir x; : >x/junk", `{ created = ["x"] }`), "assertion", "created x/junk"],
  a_missing_change: [changing("true", `{ deleted = ["link"] }`), "assertion", "not deleted: link"],
  ignored_changes: [changing("rm a/b/c; : >a/d", `{ ignore = ["a"] }`)],
  changes_elsewhere: [steps(`workdir = "repo"`, `shell = "true", changes = "none"`), "error", "works elsewhere"],

  wait: [steps(
    "",
    `shell = "echo 1; echo 2 >&2; : >made; exit 3", background = "job"`,
    `wait = "job", expect_rc = 3, output.equals = "1\\n2\\n", changes.created = ["made"]`,
  )],
  wait_too_long: [steps("", `shell = "sleep 9", background = "job"`, `wait = "job", timeout_seconds = 0.1`), "timeout"],
  stop_a_group: [steps(
    "",
    `shell = "trap : TERM; sh -c 'echo up; exec sleep 30'; echo $?", background = "job", ready = "up"`,
    `stop = "job", group = true, stdout = "143"`,
  )],
  modes: [
    steps("", `write = "f", content = "", mode = 0o600`, `file = "f", mode = 0o600`, `file = "f", mode = 0o644`),
    "assertion",
    "3 of 3",
    "f has mode 0o600",
  ],

  env_and_path: [steps(
    `env = { A = "{{home}}", TZ = false }\npath = ["bin"]`,
    `write = "bin/tool", content = "#!/bin/sh\\necho $A \${TZ-none} $DATA $TEMPLATE", mode = 0o755`,
    `argv = ["tool"], stdout.equals = "{{home}} none {{tmp}}/data {{{{other}}\\n"`,
  )],
  a_port: [steps("", `shell = "test {{port}} -gt 1023 && echo {{port}}", stdout.equals = "{{port}}\\n"`)],
  unprivileged: [steps("unprivileged = true", LOCKED, `shell = "touch d/f", expect_rc = 1, stderr = "denied"`)],
  xfail_passes: [steps(`xfail = "bug 7"`, `shell = "true"`), "assertion", "marked xfail: bug 7"],
  xfail_leaks: [steps(`xfail = "bug 7"`, `shell = "sleep 9 >/dev/null 2>&1 & false"`), ["assertion", "leak"]],
  xfail_is_prohibited: [steps(`xfail = "bug 7"`, `argv = ["touch", "forbidden"]`), "prohibited"],
  xfail_cannot_start_in_a_shell: [steps(`xfail = "bug 7"`, `shell = "./gone"`), "assertion", "cannot start a program"],
  xfail_cannot_start: [steps(`xfail = "bug 7"`, `argv = ["./gone"]`), "spawn_error"],
};

Deno.test("the fields of tests and command steps", async (t) => {
  using project = new TempProject(suite(`${FENCED}[env.set]\nDATA = "{{tmp}}/data"\nTEMPLATE = "{{other}}"\n`, {
    ...filesOf(TABLE),
    "test_xfail.toml": steps(`xfail = "bug 7"`, `shell = "false"`),
    "test_xfail_throws.ts":
      `export const TEST = { name: "test_xfail_throws", xfail: "bug 7", run: () => [{ fn() { throw new Error("no"); } }] };`,
    "test_other_system.toml": steps(`requires_os = ["windows"]`, `shell = "false"`),
    "test_very_privileged.toml": steps("", LOCKED, `shell = "touch d/f", expect_rc = 1`),
    "test_evidence.toml": steps(
      "",
      `shell = "echo s >s; echo h >~/h; echo t >$TMPDIR/t; chmod 0 s; truncate -s 60M big; ln -s / root; false"`,
    ),
  }));
  const report = await project.report();
  await checkVerdicts(t, report, TABLE);

  await t.step("a known bug, and another system, are skips", () => {
    const { status, xfail, skip_reason } = report.test("test_xfail");
    assert.deepEqual([status, xfail, skip_reason], ["skipped", true, "xfail: bug 7"]);
    assert.equal(report.test("test_xfail_throws").xfail, true);
    assert.equal(report.test("test_other_system").skip_reason, "runs only on windows");
  });

  await t.step("root has its privileges back after an unprivileged test, and gets a hint", () => {
    const test = report.test("test_very_privileged");
    if (Deno.uid() === 0) assertFailed(test, "assertion", "set unprivileged = true");
    else assertPassed(test);
  });

  await t.step("a failed test's folders are kept, up to a size", () => {
    const { evidence, notes } = report.test("test_evidence");
    assert.equal(evidence, ".badguys/failed/test_evidence");
    assert.equal(project.read(`${evidence}/home/h`) + project.read(`${evidence}/tmp/t`), "h\nt\n");
    assert.equal(Deno.statSync(project.path(`${evidence}/scratch/s`)).size, 2);
    assert.equal(Deno.readLinkSync(project.path(`${evidence}/scratch/root`)), "/");
    assert.ok(!project.has(`${evidence}/scratch/big`));
    assert.match(notes[0], /1 file not kept/);
    assert.equal(Deno.statSync(project.path(".badguys/failed")).mode & 0o777, 0o700);
    assert.equal(project.read(".badguys/failed/.gitignore"), "*\n");
    assert.ok(!project.has(".badguys/failed/test_no_changes"));
  });

  const transcript = '+++\nxfail = "bug 7"\n+++\n## It\n```console\n$ echo wrong\nright\n```\n';
  project.write({ "badguys/tests/test_bug.md": transcript });
  const next = await project.report(["--update", "badguys/tests/test_bug.md"]);

  await t.step("they go with the next run", () => assert.ok(!project.has(".badguys/failed/test_evidence")));

  await t.step("--update does not store what a known bug prints", () => {
    assert.equal(next.test("test_bug[it]").xfail, true);
    assert.equal(project.read("badguys/tests/test_bug.md"), transcript);
  });
});

Deno.test("a scene that cannot work is refused, with a fix", async () => {
  const wrong = {
    "both output and stdout": steps("", `shell = "a", output = "x", stdout = "x"`),
    "both argv and shell": steps("", `shell = "a", argv = ["a"]`),
    "has screen, but no terminal": steps("", `shell = "a", screen = "x"`),
    "a terminal shows both streams as one": steps("", `shell = "a", tty = true, stderr = "x"`),
    'did you mean "ctrl-c"': steps("", `shell = "a", dialog = [{ key = "ctrl_c" }]`),
    "count needs one thing to count": steps("", `shell = "a", stdout.count = 2`),
    "is not a path within scratch": steps("", `shell = "a", changes.created = ["{{scratch}}/a"]`),
    "checks nothing of the file": steps("", `file = "a"`),
    'nothing runs in the background as "a"': steps("", `wait = "a"`),
    "answer 1 fits everything": steps(`stubs.a = [{ rc = 1 }, { rc = 0 }]`, `shell = "a"`),
    "both passthrough and rc": steps(`stubs.a = { passthrough = true, rc = 1 }`, `shell = "a"`),
    "a reset sends nothing": steps(`servers.a = { fault = "reset", status = 500 }`, `shell = "a"`),
    'no server named "apy"': steps(`servers.api = {}`, `requested = "apy"`),
    "did you mean {{api.url}}": steps(`servers.api = {}`, `shell = "curl {{apy.url}}"`),
    "unknown placeholder {{api.uri}}": steps(`servers.api = {}`, `shell = "curl {{api.uri}}"`),
  };
  const files = Object.values(wrong).map((toml, index) => [`test_${index}.toml`, toml]);
  using project = new TempProject(suite(FENCED, Object.fromEntries(files)));
  await assertRefused(project, [], ...Object.keys(wrong));
});
