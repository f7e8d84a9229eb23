import assert from "node:assert/strict";
import { Refusal } from "../../lib/base/errors.ts";
import { loadProject } from "../../lib/config/load.ts";
import { setupFor } from "../../lib/pool/setup.ts";
import { prepareLogs } from "../../lib/suite/log_folder.ts";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { FAILING, marking, PASSING, QUICK, script } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused, listTests } from "../support/without_lanes.ts";

function names(project: TempProject, folder: string): string[] {
  return [...Deno.readDirSync(project.path(folder))].map(({ name }) => name).sort();
}

function centralLogs(project: TempProject): string[] {
  return names(project, ".badguys").filter((name) => name.endsWith(".log")).map((name) =>
    project.read(`.badguys/${name}`)
  );
}

Deno.test("each test has a log without colour, each run a central one, and only a run clears them", async () => {
  using project = new TempProject(suite(QUICK, {
    "test_a.toml": script(`printf '\\033[3'; sleep 0.05; printf '1mred\\033[0m\\n'; echo two >&2`),
    "test_b.toml": FAILING,
  }));
  await project.commitAll();
  assertExit(await project.run(), 1);
  assertHas(project.read(".badguys/logs/test_a.log"), "$ sh -c", "\nred\n", "\ntwo\n", "[exit code 0]");
  assertHas(project.read(".badguys/logs/test_b.log"), "--- FAIL: test_b", "fix:");
  assertHas(centralLogs(project)[0], "--- PASS: test_a", "--- FAIL: test_b", "1 passed, 1 failed, 0 skipped");
  await listTests(project);
  assert.deepEqual(names(project, ".badguys/logs"), ["test_a.log", "test_b.log"]);
  assertExit(await project.run(["--include", "test_a", "--log-verbosity", "quiet"]), 0, "--- PASS");
  assert.deepEqual(names(project, ".badguys/logs"), ["test_a.log"]);
  assert.equal(centralLogs(project).filter((log) => !log.includes("--- PASS")).length, 1);
  assert.equal(await project.git("status", "--porcelain"), "");
});

Deno.test("runs within one second have different ids", () => {
  using project = new TempProject(suite("", {}));
  const loaded = loadProject({ cwd: project.root });
  assert.equal(new Set(Array.from({ length: 20 }, () => setupFor(loaded).runId)).size, 20);
});

const NOT_OURS: [setting: string, says: string][] = [
  [`logs_dir = "."`, "is the repo root or above it"],
  [`logs_dir = ".."`, "is the repo root or above it"],
  [`logs_dir = "to_root"`, "is the repo root or above it"],
  [`logs_dir = "app"`, "holds server.log, which badguys did not write"],
  [`logs_dir = "badguys"`, "which badguys did not write"],
  [`logs_dir = "app/server.log"`, "cannot prepare the logs app/server.log"],
  [`central_log_pattern = "app/server.log"`, "names app/server.log, which badguys did not write"],
];

Deno.test("a place for logs that holds anything else is refused, and nothing is lost", async (t) => {
  using project = new TempProject({
    ...suite("", { "test_a.toml": marking("ran") }),
    "app/server.log": "precious",
    "app/test_old.log": "# badguys log: test_old\n",
  });
  Deno.symlinkSync(".", project.path("to_root"));
  await project.commitAll();
  const assertUntouched = async () => assert.equal(await project.git("status", "--porcelain"), "M badguys/config.toml");

  for (const [setting, says] of NOT_OURS) {
    await t.step(setting, async () => {
      project.write({ "badguys/config.toml": `[suite]\n${setting}` });
      assert.throws(
        () => prepareLogs(loadProject({ cwd: project.root }), "run"),
        (error) => error instanceof Refusal && error.message.includes(says) && error.fix !== "",
      );
      await assertUntouched();
    });
  }

  await t.step("and no test runs", async () => {
    project.write({ "badguys/config.toml": `[suite]\nlogs_dir = "app"` });
    await assertRefused(project, [], "holds server.log", "fix:");
    await assertUntouched();
  });
});

Deno.test("the next run accepts what this one left: a central log, a lock, the log of a test that died", async () => {
  const config = `lock.path = "out/lock"\n[suite]\nlogs_dir = "out"\ncentral_log_pattern = "out/run-{run_id}.txt"`;
  using project = new TempProject(suite(config, tsTest("test_a", "run() { Deno.exit(0); }")));
  for (const _ of [1, 2]) assertExit(await project.run(), 1, "--- FAIL: test_a");
  assert.equal(names(project, "out").length, 3);
});

Deno.test("a log that cannot be written fails its own test cleanly, and a deleted folder is made again", async () => {
  const long = "x".repeat(300);
  const logs = `"{{repo_root}}/.badguys/logs"`;
  using project = new TempProject(suite(QUICK, {
    "test_a.toml": script(`rm -r ${logs}`),
    "test_b.toml": script(`mkdir ${logs}/test_c.log`),
    "test_c.toml": marking("ran"),
    "test_d.toml": `cases.${long} = {}\n${PASSING}`,
    "test_e.toml": PASSING,
  }));
  const report = await project.report(["-j", "1"]);
  assertExit(report, 1);
  assertFailed(report.test("test_c"), "error", "log cannot be written: Is a directory", "suite.logs_dir");
  assertFailed(report.test(`test_d[${long}]`), "error", "log cannot be written", "shorten the name");
  for (const name of ["test_a", "test_b", "test_e"]) assertPassed(report.test(name));
  assert.ok(!project.has("ran"));
});
