import assert from "node:assert/strict";
import { assertFailed, assertPassed } from "../support/assertions.ts";
import { ENDLESS_LOOP } from "../support/cases.ts";
import { start, suite, TempProject, tsTest } from "../support/project.ts";
import {
  commandTest,
  configFor,
  DAEMONIZE,
  hasPrograms,
  IS_LINUX,
  pathOf,
  shellTest,
  Sleeper,
  testInBothModes,
} from "./support.ts";

const HAS_PERL = hasPrograms("perl");
/** For a minute at most, it touches a file and moves on to a new pid. */
const HOPPER = `close STDOUT; close STDERR; $end = time + 60;
  while (time < $end) { open F, ">", $ARGV[0] or exit; close F; exit if fork; select undef, undef, undef, 0.001 }`;
/** Hoppers and titles are seen only on Linux. */
const HAS_LINUX_PERL = HAS_PERL && IS_LINUX;

/** A test that passes if the hopper before it is gone: only then is its file left alone. */
function afterHopper(beat: string): string {
  return shellTest(`rm ${beat} && sleep 0.3 && test ! -e ${beat}`, "", "exclusive = true");
}

function daemonTitled(title: string): string {
  return commandTest(["perl", "-e", `$0 = "${title}"; exit if fork; close STDOUT; close STDERR; sleep 60`]);
}

testInBothModes("what a test leaves behind is named and ended", async (mode, t) => {
  const cases: Record<string, { kinds: string[]; test(sleep: Sleeper): string; ignore?: boolean }> = {
    redirected: { kinds: ["leak"], test: (s) => shellTest(`${s.command} >/dev/null 2>&1 & ${s.untilAsleep}`) },
    holds_stdout: { kinds: ["leak"], test: (s) => shellTest(`${s.command} & ${s.untilAsleep}`) },
    daemon: { kinds: ["leak"], test: (s) => shellTest(`daemonize ${s.command}; ${s.untilAsleep}`), ignore: !HAS_PERL },
    daemon_without_env: {
      kinds: ["leak"],
      test: (s) => shellTest(`env -i "$(command -v daemonize)" ${s.command}; ${s.untilAsleep}`),
      ignore: !HAS_PERL || !IS_LINUX,
    },
    stopped: { kinds: ["leak"], test: (s) => shellTest(`${s.command} >&- 2>&- & ${s.untilAsleep}; kill -STOP $!`) },
    leak_ignores_sigterm: {
      kinds: ["leak"],
      test: (s) => shellTest(`trap '' TERM; ${s.command} >&- 2>&- & ${s.untilAsleep}`),
    },
    fails_and_leaks: {
      kinds: ["assertion", "leak"],
      test: (s) => shellTest(`${s.command} >&- 2>&- & ${s.untilAsleep}; exit 3`),
    },
    ignores_sigterm: {
      kinds: ["timeout"],
      test: (s) => shellTest(`trap '' TERM; ${s.command}`, "timeout_seconds = 0.4"),
    },
    grandchild: { kinds: ["timeout"], test: (s) => shellTest(`sh -c '${s.command}; :'; :`, "timeout_seconds = 0.4") },
    test_timeout: { kinds: ["timeout"], test: (s) => shellTest(`${s.command} & wait`, "", "timeout_seconds = 0.4") },
  };
  const all = Object.entries(cases).map(([name, one]) => ({ name, ...one, sleeper: new Sleeper() }));
  const files = all.filter(({ ignore }) => !ignore).flatMap(({ name, test, sleeper }) => [
    [`test_${name}.toml`, test(sleeper)],
    [`test_${name}_neighbour.toml`, shellTest("sleep 0.05")],
  ]);
  using project = new TempProject({ "bin/daemonize": DAEMONIZE });
  const beat = project.path("beat");
  project.write(suite(configFor(mode, `expected_daemons = ["decoyd"]`), {
    ...Object.fromEntries(files),
    ...HAS_LINUX_PERL && {
      "test_z_hops.toml": commandTest(["perl", "-e", HOPPER, beat]),
      "test_z_later.toml": afterHopper(beat),
      "test_title_address.toml": daemonTitled("decoyd 127.0.0.1:1"),
      "test_title_colon.toml": daemonTitled("decoyd: master of /srv/x"),
      "test_title_other.toml": daemonTitled("other decoyd"),
    },
  }));
  const report = await project.report(["-j", "2"], { env: pathOf(project) });
  for (const { name, kinds, sleeper, ignore } of all) {
    await t.step({
      name,
      ignore,
      fn() {
        const named = kinds.includes("leak") ? new RegExp(`pid \\d+: ${sleeper.command}`) : "timed out after 0.4s";
        assertFailed(report.test(`test_${name}`), kinds, named);
        assertPassed(report.test(`test_${name}_neighbour`));
        assert.deepEqual(sleeper.pids, []);
      },
    });
  }
  await t.step({
    name: "a process that keeps forking and exiting is a leak, and is ended",
    ignore: !HAS_LINUX_PERL,
    fn() {
      assertFailed(report.test("test_z_hops"), "leak", "now ended");
      assertPassed(report.test("test_z_later"));
    },
  });
  await t.step({
    name: "an expected daemon is known by the title that it gives itself",
    ignore: !HAS_LINUX_PERL,
    fn() {
      assertPassed(report.test("test_title_address"));
      assertPassed(report.test("test_title_colon"));
      assertFailed(report.test("test_title_other"), "leak");
    },
  });
});

testInBothModes("test code's own processes are ended too, even if its lane is lost", async (mode, t) => {
  const [bare, exits, loops, twin] = [new Sleeper(), new Sleeper(), new Sleeper(), new Sleeper()];
  const leave = (s: Sleeper) =>
    `new Deno.Command("sh", { args: ["-c", ${
      JSON.stringify(`${s.command} >&- 2>&- & ${s.untilAsleep}`)
    }] }).outputSync();`;
  using project = new TempProject();
  const beat = project.path("beat");
  project.write(suite(configFor(mode), {
    ...HAS_LINUX_PERL && {
      "test_hops.toml": shellTest(`perl -e '${HOPPER}' ${beat}; kill -KILL $PPID`),
      "test_later.toml": afterHopper(beat),
    },
    ...tsTest("test_bare", `run() { ${leave(bare)} return []; }`),
    // Last, so that no lane has to replace its own.
    ...tsTest("test_z_exits", `run() { ${leave(exits)} Deno.exit(0); }`),
    ...tsTest("test_a_loops", `timeoutSeconds: 2, run() { ${leave(loops)} ${ENDLESS_LOOP} }`),
    "test_twin.toml": shellTest(`${twin.command} >&- 2>&- &`),
  }));
  const bystander = start(["sh", "-c", `exec ${twin.command}`], project.root);
  try {
    const report = await project.report([], { env: pathOf(project) });
    assertFailed(report.test("test_bare"), "leak", bare.command);
    assertFailed(report.test("test_z_exits"), ["error", "leak"], exits.command);
    assertFailed(report.test("test_a_loops"), ["timeout", "leak"], loops.command);
    assertFailed(report.test("test_twin"), "leak", "1 process left");
    assert.deepEqual([bare, exits, loops, twin].flatMap(({ pids }) => pids), [bystander.pid]);
    await t.step({
      name: "one that keeps forking is also ended if its lane is lost",
      ignore: !HAS_LINUX_PERL,
      fn() {
        assertFailed(report.test("test_hops"), ["error", "leak"]);
        assertPassed(report.test("test_later"));
      },
    });
  } finally {
    Deno.kill(bystander.pid, "SIGKILL");
    await bystander.finished;
  }
});

/** Starts children faster than it collects them, which the collector of orphans must leave to it. */
const BUSY_CODE = `async run() {
  for (let round = 0; round < 8; round++) {
    await Promise.all(Array.from({ length: 20 }, async (_, index) => {
      const child = new Deno.Command("true").spawn();
      if (index % 5 === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
      await child.status;
    }));
  }
  return [];
}`;

testInBothModes("what is no leak passes", async (mode, t) => {
  const [ofSuite, ofTest, below, slow] = Array.from({ length: 4 }, () => new Sleeper());
  const tests = {
    ends_in_grace: shellTest("sleep 0.3 >&- 2>&- &"),
    expected_by_suite: shellTest(`${ofSuite.command} >&- 2>&- &`),
    expected_by_test: shellTest(`${ofTest.command} >&- 2>&- &`, "", `expected_daemons = ["${ofTest.command}"]`),
    child_of_expected_script: shellTest(`keeper >&- 2>&- & ${below.untilAsleep}`, "", `expected_daemons = ["keeper"]`),
    orphan_is_collected: shellTest("pid=$(sleep 0.1 >&- & echo $!); while kill -0 $pid; do sleep 0.02; done"),
    signals_its_group: shellTest("trap '' TERM; kill 0"),
    git_maintenance_is_off: shellTest(
      "git config gc.auto; git config maintenance.auto",
      `stdout.equals = "0\\nfalse\\n"`,
    ),
  };
  const safety = `leak_grace_seconds = 30\nexpected_daemons = ["${ofSuite.command}"]`;
  using project = new TempProject({ "bin/keeper": `#!/bin/sh\n${below.command}\ntrue\n` });
  const tidies = `trap 'sleep 0.2; : >${project.path("tidied")}; exit' TERM; ${slow.command} & wait`;
  project.write(suite(configFor(mode, safety, "timeout_seconds = 30\nkill_grace_seconds = 30"), {
    ...Object.fromEntries(Object.entries(tests).map(([name, text]) => [`test_${name}.toml`, text])),
    ...tsTest("test_busy", `timeoutSeconds: 120, ${BUSY_CODE}`),
    "test_slow.toml": shellTest(tidies, "timeout_seconds = 1"),
  }));
  const report = await project.report([], { env: pathOf(project) });
  for (const name of Object.keys(tests)) await t.step(name, () => assertPassed(report.test(`test_${name}`)));
  await t.step("collecting orphans never takes a child from busy test code", () => {
    assertPassed(report.test("test_busy"));
  });
  await t.step("a timeout sends SIGTERM first, and waits for the grace period", () => {
    assertFailed(report.test("test_slow"), "timeout");
    assert.ok(project.has("tidied"));
  });
  assert.deepEqual([ofSuite, ofTest, below].flatMap(({ pids }) => pids), []);
});
