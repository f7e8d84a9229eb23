import assert from "node:assert/strict";
import { attempt } from "../../lib/base/files.ts";
import { isRunning } from "../../lib/process/ancestry.ts";
import { assertExit, eventually } from "../support/assertions.ts";
import { ENDLESS_LOOP } from "../support/cases.ts";
import { type Started, suite, TempProject, tsTest } from "../support/project.ts";
import { commandTest, configFor, type Mode, pathOf, Sleeper, testInBothModes } from "./support.ts";

/** A run of three tests, caught in the second, which has a child that ignores SIGTERM and a grandchild. */
class BusyRun implements Disposable {
  readonly project = new TempProject({ "tmp/.keep": "" });
  readonly sleeper = new Sleeper();
  readonly run: Started;

  constructor(mode: Mode, { graceSeconds = 0.3, loops = false } = {}) {
    const { project, sleeper } = this;
    const argv = JSON.stringify(["sh", "-c", `trap '' TERM; (${sleeper.command} &); ${sleeper.command}`]);
    const body = `async run(ctx) {
      const note = (name, text = "") => Deno.writeTextFileSync(ctx.repoRoot + "/" + name, text);
      note("lane", String(Deno.pid));
      note("litter");
      ctx.cleanup(() => note("cleaned"));
      const loop = () => { ctx.runner.run(${argv}); ${ENDLESS_LOOP} };
      return { steps: [${loops} ? { fn: loop } : { argv: ${argv} }], cleanupPaths: [ctx.repoRoot + "/litter"] };
    }`;
    project.write(suite(configFor(mode, "", `kill_grace_seconds = ${graceSeconds}`), {
      "test_1.toml": commandTest(["true"]),
      ...tsTest("test_2", body),
      "test_3.toml": commandTest(["touch", project.path("third")]),
    }));
    this.run = project.start([], { env: { ...pathOf(project), TMPDIR: project.path("tmp") }, detached: true });
  }

  untilBusy(): Promise<void> {
    return eventually("both sleepers run", () => this.project.has("lane") && this.sleeper.pids.length === 2);
  }

  /** The processes and temporary folders that are still there. */
  get remains(): unknown[] {
    const folders = [...Deno.readDirSync(this.project.path("tmp"))].filter(({ name }) => name !== ".keep");
    return [...this.sleeper.pids, ...[Number(this.project.read("lane"))].filter(isRunning), ...folders];
  }

  [Symbol.dispose](): void {
    this.project[Symbol.dispose]();
  }
}

const SIGNALS = [["SIGINT", 130, 1], ["SIGINT", 130, -1], ["SIGTERM", 143, 1], ["SIGHUP", 129, 1], [
  "SIGQUIT",
  131,
  1,
]] as const;

testInBothModes("a signal ends the children, cleans up, unlocks and reports", async (mode, t) => {
  for (const [signal, code, sign] of SIGNALS) {
    await t.step(`${signal} to its ${sign < 0 ? "group" : "pid"}`, async () => {
      using busy = new BusyRun(mode);
      await busy.untilBusy();
      Deno.kill(sign * busy.run.pid, signal);
      const said = ["--- PASS: test_1", "--- FAIL: test_2", `interrupted by ${signal}`, "1 test did not run"];
      assertExit(await busy.run.finished, code, ...said, "1 passed, 1 failed");
      assert.deepEqual(busy.remains, []);
      assert.deepEqual(["cleaned", "litter", "third", ".badguys/lock"].filter((path) => busy.project.has(path)), [
        "cleaned",
      ]);
    });
  }
});

testInBothModes("a signal also stops test code that loops for ever", async (mode) => {
  using busy = new BusyRun(mode, { loops: true });
  await busy.untilBusy();
  Deno.kill(busy.run.pid, "SIGINT");
  assertExit(await busy.run.finished, 130, "--- FAIL: test_2", "1 ctx.cleanup function could not run");
  assert.deepEqual(busy.remains, []);
  assert.ok(!busy.project.has("litter") && !busy.project.has(".badguys/lock"));
});

testInBothModes("a second signal kills at once", async (mode) => {
  using busy = new BusyRun(mode, { graceSeconds: 90 });
  await busy.untilBusy();
  // Again and again, since one that follows the first too closely is taken for its echo.
  const repeat = setInterval(() => attempt(() => Deno.kill(busy.run.pid, "SIGINT")), 100);
  assertExit(await busy.run.finished.finally(() => clearInterval(repeat)), 130, "killed everything");
  assert.deepEqual(busy.remains, []);
  assert.ok(!busy.project.has("cleaned") && !busy.project.has(".badguys/lock"));
});

testInBothModes("nothing outlives a SIGKILL to badguys", async (mode, t) => {
  for (const loops of [false, true]) {
    await t.step(loops ? "while test code loops for ever" : "while a command runs", async () => {
      using busy = new BusyRun(mode, { loops });
      await busy.untilBusy();
      Deno.kill(busy.run.pid, "SIGKILL");
      await busy.run.finished;
      await eventually("nothing remains", () => busy.remains.length === 0, 30);
      assert.equal(busy.project.has("cleaned"), !loops);
      assert.ok(!busy.project.has("third"));
    });
  }
});
