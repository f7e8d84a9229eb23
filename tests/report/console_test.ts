import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { assertExit, assertHas, eventually } from "../support/assertions.ts";
import { HOLDING, PASSING, QUICK, script } from "../support/cases.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";

const MIXED = suite(QUICK, {
  "test_a.toml": script("echo $((6 * 7))answer"),
  "test_b.toml": `${script("seq 100; echo broke >&2; exit 3")}name = "the step"\nexpect_rc = 2`,
  "test_c.toml": `skip = "not today"\n${PASSING}`,
});

const FAILURE = [
  /^--- FAIL: test_b \(\d+\.\d\ds\)$/m,
  /file: +badguys\/tests\/test_b.toml/,
  /step: +1 of 1 \(the step\)/,
  /command: +sh -c 'seq 100/,
  /expected: +exit code 2\n +actual: +exit code 3/,
  /\| 99\n +\| 100\n +stderr:\n +\| broke/,
  /log: +.badguys\/logs\/test_b.log/,
  /fix: +\w/,
  /rerun: .* badguys\/tests\/test_b.toml/,
  /\n1 passed, 1 failed, 1 skipped\n$/,
];

Deno.test("every verbosity explains a failure, and each says more than the one before", async (t) => {
  using project = new TempProject(MIXED);
  const extras = [/^--- PASS: test_a \(\d+\.\d\ds\)$/m, /\$ sh -c 'echo/, /42answer/];
  for (const [level, flag] of ["-q", "-n", "-v", "-d"].entries()) {
    await t.step(flag, async () => {
      const { stdout, code } = await project.run([flag], { env: { NO_COLOR: "" } });
      assert.equal(code, 1);
      assertHas(stdout, ...FAILURE);
      assert.deepEqual(extras.map((extra) => extra.test(stdout)), extras.map((_, index) => index < level), stdout);
      assert.equal(stdout.includes("--- SKIP: test_c (not today)\n"), level > 0);
      assert.ok(!stdout.includes("\x1b"));
    });
  }
});

Deno.test("the rerun command reruns that test alone", async () => {
  using project = new TempProject({
    "my suite/config.toml": QUICK,
    "my suite/tests/test_a.toml": `cases = { x.rc = 1, xx.rc = 0 }\n${script("exit {{rc}}")}`,
    "my suite/tests/test_ab.toml": PASSING,
    "bin/badguys": `#!/bin/sh\nexec ${shellLine(CLI)} "$@"`,
  });
  const env = { PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` };
  const rerun = (await project.run(["--config", "my suite/config.toml"], { env })).stdout.match(/rerun: (.*)/)![1];
  const ran = await start(["sh", "-c", rerun], project.root, { env }).finished;
  assertExit(ran, 1, "--- FAIL: test_a[x]", "0 passed, 1 failed");
});

Deno.test("a long command has a heartbeat on stderr, unless quiet", async () => {
  using quiet = new TempProject(suite(`${QUICK}console_verbosity = "quiet"`, { "test_slow.toml": HOLDING }));
  // The first target has run by then, though its verdict waits for the second.
  using normal = new TempProject(suite(`targets = { done.cmd = ["true"], slow.cmd = ["sh", "-c"] }\n${QUICK}`, {
    "test_slow.toml": `targets = "all"\ncompare = true\n${HOLDING.replace(`"sh", "-c"`, `"{{target}}"`)}`,
  }));
  const quietRun = quiet.start();
  await eventually("the quiet run is in its test", () => quiet.has("holding"));
  const normalRun = start(["sh", "-c", `exec "$@" 2> stderr`, "sh", ...CLI], normal.root);
  try {
    await eventually("there is a heartbeat", () => normal.has("stderr") && normal.read("stderr").includes("HEARTBEAT"));
  } finally {
    for (const project of [quiet, normal]) project.write({ release: "" });
    await Promise.all([quietRun.finished, normalRun.finished]);
  }
  assertHas(normal.read("stderr"), /^HEARTBEAT test_slow\[slow\] \(\d+s\): sh -c/m);
  assert.doesNotMatch(normal.read("stderr"), /\[done\]/);
  assert.doesNotMatch((await normalRun.finished).stdout + (await quietRun.finished).output, /HEARTBEAT/);
});

Deno.test("a reader that goes away costs neither the verdict nor the lock", async () => {
  using project = new TempProject(MIXED);
  await start(["sh", "-c", `("$@"; echo $? > code) | true`, "sh", ...CLI], project.root).finished;
  assert.equal(project.read("code"), "1\n");
  assert.ok(!project.has(".badguys/lock"));
});

Deno.test("a report that cannot be written is a failure", { ignore: Deno.build.os !== "linux" }, async () => {
  using project = new TempProject(suite(QUICK, { "test_a.toml": PASSING }));
  const ran = await start(["sh", "-c", `"$@" --format json > /dev/full`, "sh", ...CLI], project.root).finished;
  assertExit(ran, 1, "cannot write to stdout: No space left");
});

const hasScript = Deno.build.os === "linux" && findProgram("script", Deno.env.get("PATH") ?? "", "/") !== undefined;

Deno.test("a terminal gets colour, but never under NO_COLOR", { ignore: !hasScript }, async () => {
  using project = new TempProject(suite(QUICK, { "test_a.toml": PASSING }));
  const onTerminal = (NO_COLOR: string) =>
    start(["script", "-qec", shellLine(CLI), "/dev/null"], project.root, { env: { NO_COLOR, TERM: "xterm" } }).finished;
  assertExit(await onTerminal(""), 0, "\x1b[32m--- PASS:");
  const plain = await onTerminal("1");
  assertExit(plain, 0, "--- PASS: test_a");
  assert.doesNotMatch(plain.output, /\x1b\[\d+m/);
});
