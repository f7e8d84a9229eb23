import assert from "node:assert/strict";
import { isRunning } from "../../lib/process/ancestry.ts";
import { assertExit, assertFailed, assertPassed, eventually } from "../support/assertions.ts";
import { ENDLESS_LOOP } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { commandTest, configFor, pathOf, shellTest, Sleeper, testInBothModes } from "./support.ts";

testInBothModes("a tool that signals its parent costs only its own test", async (mode) => {
  const sleeper = new Sleeper();
  using project = new TempProject(suite(configFor(mode), {
    "test_kill.toml": shellTest(`${sleeper.command} & ${sleeper.untilAsleep}; kill -KILL $PPID; wait`),
    "test_term.toml": shellTest(`${sleeper.command} & kill -TERM $PPID; wait`),
    "test_z.toml": commandTest(["true"]),
  }));
  const report = await project.report(["-j", "2"], { env: pathOf(project) });
  assertFailed(report.test("test_kill"), ["error", "leak"], "killed by SIGKILL");
  assertFailed(report.test("test_term"), "error", "signalled its parent");
  assertPassed(report.test("test_z"));
  assert.deepEqual(sleeper.pids, []);
});

Deno.test("the files of a test whose lane was lost do not reach the next test", async () => {
  const litter = `{ argv: ["sh", "-c", 'touch left "$HOME/left" "$TMPDIR/left"'] }`;
  using project = new TempProject(suite(configFor("portable"), {
    ...tsTest("test_a", `run: () => ({ steps: [${litter}, { fn: () => Deno.exit(0) }], cleanupPaths: ["x"] })`),
    "test_b.toml": shellTest(`! find .. -name left | grep .`),
  }));
  const report = await project.report();
  assertFailed(report.test("test_a"), "error", "Deno.exit");
  assertPassed(report.test("test_b"));
});

testInBothModes("a lost lane is not blamed for the processes of another", async (mode) => {
  using project = new TempProject();
  const ending = project.path("ending");
  // It is still being ended, in its grace period, when the second lane is lost.
  // It reads an idle pipe rather than sleeps, since no exec works below a dead lane's kernel guard.
  const stubborn = `mkfifo idle; exec 3<>idle; trap ': >${ending}' TERM; kill -KILL $PPID
    for _ in 1 2 3; do read _ <&3; done`;
  project.write(suite(configFor(mode, "", "kill_grace_seconds = 1"), {
    "test_a.toml": shellTest(stubborn),
    ...tsTest(
      "test_b",
      `async run(ctx) {
        await ctx.runner.run(["sh", "-c", "until test -e ${ending}; do sleep 0.02; done"]);
        Deno.exit(0);
      }`,
    ),
  }));
  const report = await project.report(["-j", "2"], { env: pathOf(project) });
  assertFailed(report.test("test_a"), ["error", "leak"]);
  assertFailed(report.test("test_b"), "error");
});

testInBothModes("a top level that loops for ever does not survive a signal", async (mode, t) => {
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    await t.step(signal, async () => {
      const sleeper = new Sleeper();
      using project = new TempProject();
      const top = `Deno.writeTextFileSync(${JSON.stringify(project.path("lane"))}, String(Deno.pid));
        new Deno.Command("sh", { args: ["-c", "exec ${sleeper.command}"] }).spawn();
        ${ENDLESS_LOOP}`;
      project.write(suite(configFor(mode), tsTest("test_x", "run: () => []", top)));
      const run = project.start([], { env: pathOf(project) });
      await eventually("the top level runs", () => project.has("lane") && sleeper.pids.length > 0);
      Deno.kill(run.pid, signal);
      const ran = await run.finished;
      if (signal === "SIGTERM") assertExit(ran, 143, "interrupted by SIGTERM");
      await eventually("all is gone", () => sleeper.pids.length === 0 && !isRunning(Number(project.read("lane"))), 30);
    });
  }
});

testInBothModes("after a SIGKILL to badguys, a stuck lane leaves another its scratch to clean up in", async (mode) => {
  const sleeper = new Sleeper();
  using project = new TempProject();
  const [lane, seen] = ["lane", "seen"].map((name) => JSON.stringify(project.path(name)));
  const sleep = `ctx.runner.run(["sh", "-c", "exec ${sleeper.command}"])`;
  const afterOther = `while ps -o stat= -p $(cat ${lane}) | grep -qv Z; do sleep 0.05; done; cp note ${seen}`;
  project.write(suite(configFor(mode), {
    ...tsTest("test_a", `run(ctx) { Deno.writeTextFileSync(${lane}, String(Deno.pid)); ${sleep}; ${ENDLESS_LOOP} }`),
    ...tsTest(
      "test_b",
      `async run(ctx) {
        Deno.writeTextFileSync("note", "");
        ctx.cleanup(() => ctx.runner.run(["sh", "-c", ${JSON.stringify(afterOther)}]));
        await ${sleep};
      }`,
    ),
  }));
  Deno.mkdirSync(project.path("tmp"));
  const run = project.start(["-j", "2"], { env: { ...pathOf(project), TMPDIR: project.path("tmp") } });
  await eventually("both tests run", () => project.has("lane") && sleeper.pids.length === 2);
  Deno.kill(run.pid, "SIGKILL");
  await run.finished;
  await eventually("the run's folder is gone", () => [...Deno.readDirSync(project.path("tmp"))].length === 0, 30);
  assert.ok(project.has("seen"));
});
