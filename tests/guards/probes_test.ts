import assert from "node:assert/strict";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { start, suite, TempProject, tsTest } from "../support/project.ts";
import { commandTest, configFor, FAKE_GT, HAS_PS, pathOf, shellTest, Sleeper, testInBothModes } from "./support.ts";

const IMPORT = `import { assertNoAgent, gastownRig } from "badguys/testutil";`;

testInBothModes("agent probes run at teardown, however the test ends", async (mode, t) => {
  const watch = (rig: string) => `ctx.watchAgents(gastownRig("${rig}"));`;
  // It asks a third as often.
  const polecatsOf = (rig: string) => `{ ...gastownRig("${rig}"), singleAgents: undefined }`;
  const watchPolecats = (rig: string) => `ctx.watchAgents(${polecatsOf(rig)});`;
  const live: Record<string, [kinds: string[], fields: string]> = {
    watched: [["leak"], `run(ctx) { ${watch("watched")} return []; }`],
    listed: [["leak"], `run: () => ({ steps: [], agentProbes: [${polecatsOf("listed")}] })`],
    asserted: [["leak"], `async run(ctx) { await assertNoAgent(ctx.runner, ${polecatsOf("asserted")}); return []; }`],
    throws: [["error", "leak"], `run(ctx) { ${watchPolecats("throws")} throw new Error("early"); }`],
    skips: [["leak"], `run(ctx) { ${watchPolecats("skips")} ctx.skip("not today"); }`],
    exits: [["error", "leak"], `run(ctx) { ${watch("exits")} Deno.exit(0); }`],
    // Last, so that no lane has to replace its own.
    z_hangs: [
      ["timeout", "leak"],
      `timeoutSeconds: 3, run(ctx) { ${watchPolecats("z_hangs")} return new Promise(() => {}); }`,
    ],
  };
  const tests = Object.entries(live).map(([rig, [, fields]]) => tsTest(`test_${rig}`, fields, IMPORT));
  const inScratch = `[[agent_probes]]\nstatus = ["cat", "agents"]\nstop = ["cp", "/dev/null", "agents"]`;
  using project = new TempProject({
    "bin/gt": FAKE_GT,
    "home/watching.witness": "",
    ...{ "home/busy": "nux", "home/busy.work": "", "home/own": "nux", "home/own.work": "" },
    ...Object.fromEntries([...Object.keys(live), "operators"].map((rig) => [`home/${rig}`, "furiosa\n"])),
    // With rules for gt, its shim would start a checker for each question. The next test has that.
    ...suite(configFor(mode, mode === "portable" ? "presets = []" : ""), {
      ...Object.assign({}, ...tests),
      ...tsTest("test_witness", `run(ctx) { ${watch("watching")} return []; }`, IMPORT),
      ...tsTest(
        "test_busy",
        `run: () => ({ steps: [], agentProbes: [{ ...${polecatsOf("busy")}, waitSeconds: 0.1 }] })`,
        IMPORT,
      ),
      ...tsTest(
        "test_own",
        `run: () => ({ steps: [], agentProbes: [gastownRig("own", { madeByTest: true })] })`,
        IMPORT,
      ),
      ...tsTest("test_quiet", `run(ctx) { ${watch("quiet")} return []; }`, IMPORT),
      ...tsTest("test_broken", `run(ctx) { ${watch("broken")} return []; }`, IMPORT),
      ...tsTest("test_operators", `run(ctx) { ${watch("operators")} return []; }`, IMPORT),
      ...tsTest(
        "test_typo",
        `run(ctx) { ctx.watchAgents({ status: ["true"], stop: ["true"], wher: {} }); return []; }`,
      ),
      "test_toml.toml": shellTest("echo nux >agents", "", inScratch),
    }),
  });
  const env = { ...pathOf(project), HOME: project.path("home"), GASTOWN_TEST_RUNNING_RIG: "operators" };
  const report = await project.report([], { env });
  for (const [rig, [kinds]] of Object.entries(live)) {
    await t.step(rig, () => {
      assertFailed(report.test(`test_${rig}`), kinds, "1 agent running", "furiosa", "they are gone now");
      assert.ok(project.has(`home/${rig}.stopped`));
    });
  }
  assertFailed(report.test("test_witness"), "leak", "1 agent running", "they are gone now");
  assertFailed(report.test("test_busy"), "leak", "STILL RUNNING");
  assertFailed(report.test("test_own"), "leak", "they are gone now");
  assertPassed(report.test("test_quiet"));
  assertFailed(report.test("test_broken"), "error", "cannot tell", "cannot list polecats");
  assertFailed(report.test("test_operators"), "error", "the operator's own rig");
  assertFailed(report.test("test_typo"), "error", "wher", "where");
  assertFailed(report.test("test_toml"), "leak", "nux", "they are gone now");
  assert.deepEqual(["quiet", "broken", "operators"].filter((rig) => project.has(`home/${rig}.stopped`)), []);
});

Deno.test("the shim of gt lets a probe ask and stop", { ignore: !HAS_PS }, async () => {
  const test = tsTest("test_a", `run(ctx) { ctx.watchAgents(gastownRig("rig")); return []; }`, IMPORT);
  using project = new TempProject({
    "bin/gt": FAKE_GT,
    "home/rig": "furiosa\n",
    ...suite(configFor("portable"), test),
  });
  const report = await project.report([], { env: { ...pathOf(project), HOME: project.path("home") } });
  assertFailed(report.test("test_a"), "leak", "1 agent running", "furiosa", "they are gone now");
  assert.ok(project.has("home/rig.stopped"));
});

Deno.test("a running-state test is skipped without its variable, and leaves the operator's process alone", async () => {
  const gatedBy = (name: string) =>
    shellTest(`kill -0 "$${name}"`, "", `requires_env = { ${name} = "start it and set this variable" }`);
  using project = new TempProject(suite(configFor("auto"), {
    "test_running.toml": gatedBy("OPERATOR_PID"),
    "test_unset.toml": gatedBy("UNSET_PID"),
    "test_empty.toml": gatedBy("EMPTY_PID"),
    "test_ungated.toml": shellTest(`test -z "$OPERATOR_PID"`),
    "test_has_command.toml": commandTest(["true"], "", `requires_commands = ["sh"]`),
    "test_lacks_command.toml": commandTest(["false"], "", `requires_commands = ["no-such-decoy"]`),
  }));
  const operator = start(new Sleeper().command.split(" "), project.root);
  try {
    assertExit(
      await project.run([], { env: { OPERATOR_PID: String(operator.pid), EMPTY_PID: "" } }),
      0,
      "--- SKIP: test_unset (UNSET_PID not set — start it and set this variable)",
      "--- SKIP: test_empty (EMPTY_PID not set — start it and set this variable)",
      "--- SKIP: test_lacks_command (no-such-decoy not found on PATH)",
      "3 passed, 0 failed, 3 skipped",
    );
  } finally {
    Deno.kill(operator.pid, "SIGUSR1");
  }
  assert.equal((await operator.finished).signal, "SIGUSR1");
});
