import assert from "node:assert/strict";
import { Refusal } from "../../lib/base/errors.ts";
import { loadProject } from "../../lib/config/load.ts";
import { assertExit, assertHas } from "../support/assertions.ts";
import { marking } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";

function load(config: string | Uint8Array, files: Record<string, string> = {}) {
  using project = new TempProject({ "badguys/config.toml": config, ...files });
  return loadProject({ cwd: project.root });
}

Deno.test("an empty config gives the defaults", () => {
  const { config, testsDir, repoRoot } = load("");
  assert.equal(testsDir, `${repoRoot}/badguys/tests`);
  assert.deepEqual(config.suite, {
    runnerCmd: ["python3", "scripts/am_patch.py"],
    patchesDir: "patches",
    consoleVerbosity: "normal",
    logVerbosity: "normal",
    logsDir: ".badguys/logs",
    centralLogPattern: ".badguys/badguys_{run_id}.log",
    commitLimit: 1,
    workdir: "repo",
    timeoutSeconds: 120,
    killGraceSeconds: 2,
    cleanupTimeoutSeconds: 10,
    maxOutputMb: 1024,
    actionable: false,
    redact: [],
    transcripts: [],
    unprivileged: false,
  });
  assert.deepEqual(config.lock, { path: ".badguys/lock", ttlSeconds: 3600, onConflict: "fail" });
  assert.deepEqual(config.guard, { abortOnGuardFail: true });
});

Deno.test("a BOM, CRLF, a numeric issue id and a path with spaces and accents all work", async () => {
  const config = `\ufeff[suite]\r\nissue_id = 666\r\nrunner_cmd = ["sh", "mon outil.sh"]\r\nworkdir = "scratch"\r\n`;
  const plan = `run: (ctx) => [{ argv: [...ctx.runnerCmd, ctx.issueId], stdout: { equals: "got 666\\n" } }]`;
  const files = { ...suite(config, tsTest("test_é", plan)), "mon outil.sh": `echo "got $1"` };
  using project = new TempProject(files, "mes données #1 (100%)");
  await project.commitAll();
  assertExit(await project.run(), 0, "--- PASS: test_é");
  assert.equal(await project.git("status", "--porcelain"), "");
});

Deno.test("UTF-16, as PowerShell writes it, is read", () => {
  const units = Uint16Array.from(`\ufeff[suite]\r\ncommit_limit = 7`, (char) => char.charCodeAt(0));
  assert.equal(load(new Uint8Array(units.buffer)).config.suite.commitLimit, 7);
});

Deno.test("only words that name the repo's files are made absolute in runner_cmd", () => {
  const { config, repoRoot } = load(`suite.runner_cmd = ["bin/x", "a.py", "b.py", "run"]`, { "a.py": "", "run": "" });
  assert.deepEqual(config.suite.runnerCmd, [`${repoRoot}/bin/x`, `${repoRoot}/a.py`, "b.py", "run"]);
});

const WRONG: [config: string, ...says: string[]][] = [
  ["[suite]\n\ncomit_limit = 2", "config.toml:3: suite", `unknown key "comit_limit"`, `did you mean "commit_limit"?`],
  ["[suite]\ncommitLimit = 2", `did you mean "commit_limit"?`],
  ["[Suite]", `did you mean "suite"?`],
  ["issue_id = 666", "config.toml:1", "move issue_id under [suite]"],
  ["[lock]\ncommit_limit = 2", "config.toml:2", "move commit_limit under [suite]"],
  [`[suite]\nrunner = ["x"]`, `did you mean "runner_cmd"?`],
  ["1 = 2", `unknown key "1"`],
  [`[suite]\ncommit_limit = "2"`, "suite.commit_limit", `got "2"`, "remove the quotes"],
  [`[filters]\ninclude = "test_a"`, `make it a list: ["test_a"]`],
  ["[suite]\ncommit_limit = -1", "at least 0"],
  ["[suite]\ntimeout_seconds = 0", "above 0"],
  [`[suite]\nrunner_cmd = "git status"`, "suite.runner_cmd", "no shell", "list of words"],
  ["[suite]\nrunner_cmd = []", "names no program"],
  [`[suite]\nissue_id = "../.."`, "suite.issue_id", "is not an issue id"],
  [`[suite]\nissue_id = ""`, "is not an issue id"],
  [`[suite]\nlogs_dir = ""`, "suite.logs_dir: is empty"],
  [`[suite]\ncentral_log_pattern = "{runid}.log"`, "the only one is {run_id}"],
  [`[lock]\non_conflict = "steel"`, "lock.on_conflict", `did you mean "steal"?`],
  ["[env]\nset = { CI = 1 }", "env.set.CI", "text in quotes"],
  [`[env]\npass = ["A=b"]`, "not the name of a variable"],
  ["[suite]\nworkdir = scratch", "config.toml:2:", "invalid TOML", "text needs quotes"],
  ["[suite]\njobs = 0\n[lock]\npath = 1", "has 2 errors", "suite.jobs", "lock.path"],
];

Deno.test("a wrong config names the file, the key and the fix", async (t) => {
  for (const [config, ...says] of WRONG) {
    await t.step(JSON.stringify(config), () =>
      assert.throws(() => load(config), (error) => {
        assert.ok(error instanceof Refusal, String(error));
        assertHas(`${error.message}\n${error.fix}`, "badguys/config.toml", ...says);
        return true;
      }));
  }
});

Deno.test("a wrong or missing config stops the run before it touches anything", async () => {
  using project = new TempProject(suite("[suite]\ncomit_limit = 2", { "test_a.toml": marking("ran") }));
  assertExit(await project.run(), 1, "FAIL: badguys/config.toml:2", "\nfix: did you mean");
  await assertRefused(project, ["--config", "nope.toml"], "FAIL: config not found: nope.toml", "fix:");
  await assertRefused(project, ["--config", "badguys"], "badguys: cannot be read: not a regular file");
  Deno.removeSync(project.path("badguys/config.toml"));
  await assertRefused(project, [], "no badguys/config.toml or suites/config.toml", "badguys init");
  assert.ok(!project.has("ran") && !project.has(".badguys"));
});
