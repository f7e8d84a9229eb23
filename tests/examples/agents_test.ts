import assert from "node:assert/strict";
import { has, NEEDS_GUARD } from "../fence/support.ts";
import { assertExit, assertFailed, assertPassed, eventually } from "../support/assertions.ts";
import { start } from "../support/project.ts";
import { addSabotaged, copyOfSuites, sabotage } from "./copy.ts";

const CONFIG = ["--config", "suites/agents/config.toml"];
const RUN = [...CONFIG, "-j1"];
const TESTS = "suites/agents/tests";
const FLEET = "suites/agents/fleet";
const GATED = "test_running_daemon";

Deno.test("the agents suite is green, and skips its running-state test with a hint", async () => {
  using project = copyOfSuites();
  await project.commitAll();
  const report = await project.report(RUN, { env: { FLEET_TEST_RUNNING_HOME: "", FLEET_TEST_BOARD_PORT: "" } });
  assertExit(report, 0);
  assert.match(report.test(GATED).skip_reason ?? "", /^FLEET_TEST_RUNNING_HOME not set — run `fleet/);
  report.tests.filter(({ name }) => !name.startsWith("test_running")).forEach(assertPassed);
  assert.equal(await project.git("status", "--porcelain"), "");
  assertExit(await project.run(["audit", ...CONFIG, "--", FLEET]), 0, "0 uncovered");
});

Deno.test("the agents suite catches a fleet that starts agents", async () => {
  using project = copyOfSuites();
  sabotage(project, FLEET, `fail 2 "the task is empty`, `: "`);
  sabotage(project, FLEET, "review) fleet-model", `review) "$0" spawn docs || true; fleet-model`);
  const report = await project.report([
    ...RUN,
    `${TESTS}/with_a_crew/test_empty_task.toml`,
    `${TESTS}/test_model_fails.toml`,
  ]);
  assertFailed(report.test("test_empty_task"), ["assertion", "leak"], "left 1 agent running", "they are gone now");
  // PATH shims cannot see a program that is started by its path.
  if (!/portable/.test(report.stderr)) assertFailed(report.test("test_model_fails"), "prohibited", "fleet spawn");
});

Deno.test("with the operator's daemon running", async (t) => {
  using project = copyOfSuites();
  const home = project.path("operator");
  const fleet = (...args: string[]) => start(["sh", FLEET, "--home", home, ...args], project.root);
  const daemon = fleet("daemon");
  try {
    await eventually("the daemon is up", () => project.has("operator/daemon"));
    assertExit(await fleet("add", "mine").finished, 0);
    assertExit(await fleet("spawn", "mine").finished, 0);
    const agent = project.read("operator/crews/mine/agent").trim();
    addSabotaged(project, `${TESTS}/${GATED}.ts`, `${GATED}_unpaused`, `, "--paused"`, "");
    const report = await project.report([...RUN, "-k", GATED], { env: { FLEET_TEST_RUNNING_HOME: home } });

    await t.step("the gated test runs", () => assertPassed(report.test(GATED)));
    await t.step("its probe stops an agent that the daemon started for the test", () => {
      assertFailed(
        report.test(`${GATED}_unpaused`),
        ["assertion", "leak"],
        "left 1 agent running",
        "they are gone now",
      );
    });
    await t.step("neither run of it touches the daemon or the operator's agent", async () => {
      assertExit(await start(["sh", "-c", `kill -0 ${agent} && kill -0 ${daemon.pid}`], project.root).finished, 0);
      assertExit(await fleet("agents", "mine").finished, 0, `"pid": ${agent}`);
      assert.deepEqual([...Deno.readDirSync(`${home}/crews`)].map(({ name }) => name), ["mine"]);
    });
  } finally {
    Deno.kill(daemon.pid, "SIGTERM");
    await daemon.finished;
  }
});

Deno.test(
  "the operator's board is reached only through connect",
  { ignore: NEEDS_GUARD.ignore || !has("curl") },
  async () => {
    using project = copyOfSuites();
    const serve = `const onListen = ({ port }) => Deno.writeTextFileSync("port", port + "\\n");
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, () => new Response("", { status: 404 }));`;
    const board = start([Deno.execPath(), "eval", "--no-config", serve], project.root);
    try {
      await eventually("the board is up", () => project.has("port") && project.read("port").endsWith("\n"));
      const env = { FLEET_TEST_BOARD_PORT: project.read("port").trim() };
      addSabotaged(project, `${TESTS}/test_running_board.toml`, "test_unconnected_board", "fence.connect", "#");
      const report = await project.report([...RUN, "-k", "board"], { env });

      assertPassed(report.test("test_running_board"));
      assertFailed(report.test("test_unconnected_board"), ["assertion", "breach"], "connect to 127.0.0.1");
    } finally {
      Deno.kill(board.pid, "SIGKILL");
      await board.finished;
    }
  },
);
