import assert from "node:assert/strict";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { steps } from "./support.ts";

const tally = (word: string) => `shell = "echo ${word} >>{{repo_root}}/tally"`;
const PASSING = steps("", `shell = "true"`);
const ORDER = "once\\ninner once\\nbefore\\ninner before\\n";

const FILES = {
  "_setup.toml": `
    env = { A = "outer", B = "outer" }
    tags = ["shared"]
    fixture = ".outer"
    stubs.tool = { stdout = "outer" }
    once = [
      { ${tally("once")} },
      { shell = "cat given >order; echo $PWD >~/place; ln -s $PWD/order link; echo id=7", capture.id = '=(.)' },
    ]
    before = [{ shell = "echo before >>order" }]`,
  ".outer/given": "once\n",
  ".outer/replaced": "outer",

  "inner/_setup.ts": `export const SETUP = {
    env: { B: "inner" },
    servers: { api: { with: /^get/i, body: "hello" } },
    once: [{ shell: "echo inner once >>order" }],
    before: (ctx) => [{ shell: "echo inner before >>" + ctx.scratch + "/order" }],
  };`,
  "inner/.own/replaced": "own",
  "inner/test_toml.toml": steps(
    `fixture = ".own"\nenv.C = "own"`,
    `file = "order", content.equals = "${ORDER}"`,
    `shell = "echo $A $B $C {{id}} $(tool) $(cat replaced); curl -s {{api.url}}", stdout = "outer inner own 7 outer own\\nhello"`,
    `called = "tool", times = 1`,
    `shell = "cat ~/place; readlink link; echo mine >>link", stdout.equals = "{{scratch}}\\n{{scratch}}/order\\n"`,
  ),
  ...tsTest(
    "inner/test_code",
    `stubs: { tool: { stdout: "own" } },
    run: () => [{ file: "order", content: { equals: "${ORDER}" } }, { shell: "tool; echo {{id}}", stdout: "own7" }]`,
  ),
  "inner/test_transcript.md": "## It\n\n```console\n$ echo $B; tail -n 1 order\ninner\ninner before\n```\n",

  "calls/_setup.toml": `servers.api = { body = "shared" }
    before = [{ shell = "tool init; curl -s {{api.url}}/init", stdout = "shared" }, { called = "tool" }]`,
  "calls/test_counts_its_own.toml": steps(
    `servers.api = [{ body = "first", times = 1 }, {}]`,
    `called = "tool", times = 0`,
    `requested = "api", times = 0`,
    `shell = "tool; curl -s {{api.url}}", stdout = "first"`,
    `called = "tool", times = 1`,
    `requested = "api", times = 1`,
  ),

  "daemon/_setup.toml": `before = [{ shell = "echo up; exec sleep 30", background = "daemon", ready = "up" }]`,
  "daemon/test_stops_it.toml": steps("", `stop = "daemon", signal = "SIGTERM"`),

  "after/_setup.toml": `after = [{ ${tally("after-$BADGUYS_TEST")} }, { path_absent = "litter" }]`,
  "after/test_fails.toml": steps("", `shell = "false"`),
  "after/test_hangs.toml": steps("timeout_seconds = 1", `shell = "sleep 30"`),
  "after/test_litters.toml": steps("", `shell = ": >litter"`),

  "bad_after/_setup.toml": `after = [{ shell = "false" }]`,
  "bad_after/test_fourth.toml": steps(`xfail = "a bug"`, `shell = "false"`),

  "bad_once/_setup.toml": `once = [{ ${
    tally("bad")
  } }, { name = "build", shell = "echo no compiler | tee build.log >&2; exit 2" }]`,
  "bad_once/test_first.toml": PASSING,
  "bad_once/test_second.toml": steps(`xfail = "a bug"`, `shell = "false"`),
  "once_daemon/_setup.toml": `once = [{ shell = "exec sleep 30", background = "db" }]`,
  "once_daemon/test_needs_it.toml": PASSING,
  "bad_before/_setup.ts": `export const SETUP = { before() { throw new Error("no database"); } };`,
  "bad_before/test_third.toml": steps(`xfail = "a bug"`, tally("never")),

  "unused/_setup.toml": `once = [{ ${tally("never")} }]`,
  "unused/test_skipped.toml": steps("skip = true", `shell = "true"`),
  "unused/test_quoted.toml": steps(`skip = "false"`, `shell = "true"`),
  "unused/test_unselected.toml": PASSING,

  "helper/_setup.ts": `export const helper = 1;`,
  "helper/test_one_of_two.ts": `export const TEST = { name: "test_one_of_two", run: () => [{ argv: ["true"] }] };
    export const SAME = { ...TEST }, TEST2 = { name: "test_two", run: () => [{ argv: ["false"] }] };`,
  "helper/_setup.yaml": "",
  "helper/test_beside_a_helper.toml": PASSING,
};

Deno.test("set-up files", async (t) => {
  using project = new TempProject(suite(QUICK, FILES));
  const report = await project.report(["-j", "2", "-m", "shared", "-k", "not unselected"]);
  const tallied = project.read("tally").trim().split("\n").sort();

  await t.step("apply to every format, outermost first, and each test has its own copy", () => {
    for (const name of ["toml", "code", "transcript[it]", "stops_it"]) assertPassed(report.test(`test_${name}`));
  });

  await t.step("what before calls and requests is not the test's", () => {
    assertPassed(report.test("test_counts_its_own"));
  });

  await t.step("once runs once and only if needed; after follows a failure and a timeout", () => {
    assert.deepEqual(tallied, ["after-test_fails", "after-test_hangs", "after-test_litters", "bad", "once"]);
    assertFailed(report.test("test_hangs"), "timeout");
    assertFailed(report.test("test_litters"), "assertion", "after 2 of 2 in badguys/tests/after/_setup.toml");
  });

  await t.step("a failure fails each test that needs it, and names the file and the step", () => {
    for (const name of ["test_first", "test_second"]) {
      const place = "once 2 of 2 (build) in badguys/tests/bad_once/_setup.toml";
      assertFailed(report.test(name), "assertion", place, "no compiler");
    }
    assertFailed(report.test("test_first"), "assertion", "logs/_setup[bad_once].log", "failed/_setup[bad_once]");
    assert.equal(project.read(".badguys/failed/_setup[bad_once]/scratch/build.log"), "no compiler\n");
    assertFailed(report.test("test_needs_it"), "error", "once_daemon/_setup.toml", "start it in before");
    assertFailed(report.test("test_fourth"), "assertion", "after 1 of 1");
    assertFailed(report.test("test_third"), "error", "before in badguys/tests/bad_before/_setup.ts", "no database");
  });

  await t.step(`skip = "false" is a reason, and draws a warning`, () => {
    assert.equal(report.test("test_quoted").status, "skipped");
    assert.match(report.stderr, /test_quoted\.toml is skipped, since a "false" in quotes/);
  });

  await t.step("a second test in a file draws a warning", () => {
    assertPassed(report.test("test_one_of_two"));
    assert.deepEqual(report.stderr.match(/\w+(?= is not run: only TEST)/g), ["TEST2"]);
  });

  await t.step("a file that only looks like one draws a warning", () => {
    assertPassed(report.test("test_beside_a_helper"));
    assert.match(report.stderr, /_setup\.ts is not applied: it exports no SETUP/);
    assert.match(report.stderr, /_setup\.yaml is not applied/);
  });
});

Deno.test("a set-up that uses the target runs once for each, and follows it into a comparison", async () => {
  using project = new TempProject(suite(`${QUICK}[targets]\na.cmd = ["echo", "a"]\nb.cmd = ["echo", "b"]\n`, {
    "parity/_setup.toml": `once = [{ shell = "{{target}} | tee -a {{repo_root}}/tally >who" }]`,
    "parity/test_who.toml": steps("compare = true", `shell = ": {{target}}; cat who"`),
  }));
  const report = await project.report(["--repeat", "2"]);
  assert.equal(project.read("tally"), "a\nb\n");
  assertFailed(report.test("test_who[b]"), "parity");
  assert.equal(project.read(".badguys/failed/test_who[b]/scratch/who"), "b\n");
});

Deno.test("once works in scratch although the suite works in the repo, and sibling files have a log each", async () => {
  const folderWithOnce = (name) => ({
    [`${name}/_setup.toml`]: `once = [{ write = "made", content = "${name}" }]`,
    [`${name}/test_${name}.toml`]: steps(`workdir = "scratch"`, `file = "made", content = "${name}"`),
  });
  using project = new TempProject(
    suite(`[suite]\nworkdir = "repo"`, { ...folderWithOnce("a"), ...folderWithOnce("b") }),
  );
  assertExit(await project.run(["-j", "1"]), 0);
  assert.ok(!project.has("made"));
  assert.ok(project.has(".badguys/logs/_setup[a].log") && project.has(".badguys/logs/_setup[b].log"));
});

Deno.test("a wrong set-up file stops the run, with its line", async () => {
  using project = new TempProject(suite(QUICK, {
    "_setup.toml": `xfail = "all"\n\n[[before]]\nshell = "true"\nexpect = 1\n`,
    "test_a.toml": PASSING,
  }));
  await assertRefused(project, [], "_setup.toml:1", "set xfail in each test", "_setup.toml:5: before step 1");
});
