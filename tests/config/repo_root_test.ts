import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { loadProject } from "../../lib/config/load.ts";
import { findRepoRoot } from "../../lib/config/repo_root.ts";
import { assertExit } from "../support/assertions.ts";
import { FAILING, PASSING, script } from "../support/cases.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";

Deno.test("the repo root is the nearest config, else git's top level, else the current folder", async () => {
  using project = new TempProject({ "a/b/c/file": "" });
  const from = project.path("a/b/c");
  assert.equal(findRepoRoot(from), from);
  await project.git("init", "-q");
  assert.equal(findRepoRoot(from), project.root);
  project.write({ "a/suites/config.toml": "" });
  assert.equal(findRepoRoot(from), project.path("a"));
  project.write({ "a/badguys/config.toml": "" });
  assert.equal(loadProject({ cwd: from }).configPath, project.path("a/badguys/config.toml"));
});

Deno.test("--config is taken as typed if that exists, and else from the repo root", () => {
  using project = new TempProject({ ...suite("", {}), "x/c.toml": `suite.tests_dir = "t"`, "sub/file": "" });
  const load = () => loadProject({ cwd: project.path("sub"), configPath: "x/c.toml" });
  assert.equal(load().testsDir, project.path("t"));
  project.write({ "sub/x/c.toml": "" });
  assert.equal(load().testsDir, project.path("sub/x/tests"));
});

Deno.test("steps start in the repo root, and an INIT_CWD that was only inherited is ignored", async () => {
  using other = new TempProject(suite("", { "test_other.toml": FAILING }));
  using project = new TempProject({ ...suite("", { "test_a.toml": script("test -f sub/file") }), "sub/file": "" });
  const env = { INIT_CWD: other.root, npm_config_user_agent: "deno/2" };
  assertExit(await project.run([], { cwd: "sub", env }), 0, "--- PASS: test_a");
  assert.ok(project.has(".badguys") && !project.has("sub/.badguys") && !other.has(".badguys"));
});

Deno.test("under deno task, the current folder is where the command was typed", async () => {
  using project = new TempProject({
    "deno.json": JSON.stringify({ tasks: { bad: shellLine(CLI) } }),
    ...suite("", { "test_outer.toml": PASSING }),
    "inner/badguys/config.toml": "",
    "inner/badguys/tests/test_inner.toml": FAILING,
  });
  const ran = await start([Deno.execPath(), "task", "-q", "bad"], project.path("inner/badguys")).finished;
  assertExit(ran, 1, "--- FAIL: test_inner", "rerun: deno task bad tests/test_inner.toml", "0 passed, 1 failed");

  const byConfig = [Deno.execPath(), "task", "-q", "--config", "../deno.json", "bad"];
  assertExit(
    await start(byConfig, project.path("inner")).finished,
    1,
    "rerun: deno task --config ../deno.json bad bad",
  );
});
