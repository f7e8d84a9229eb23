import assert from "node:assert/strict";
import { PERMISSIONS } from "../../lib/base/locate.ts";
import { assertExit, assertHas, eventually } from "../support/assertions.ts";
import { ROOT, start, TempProject } from "../support/project.ts";
import { bundledApi, commits, ENV, planted, repo, SHELL_RUNNER } from "./support.ts";

const { BugFinder, BugFixCoordinator, CommitManager, ConfigurationError, ContinuousBugFixer, TestExecutionError } =
  await bundledApi();

Deno.test("mod.ts is imported, and its classes are constructed, with no permission", async () => {
  using project = new TempProject({
    "use.ts": `import * as all from ${JSON.stringify(`${ROOT}/mod.ts`)};
      for (const [name, Class] of Object.entries(all)) console.log(name, typeof new Class());`,
  });
  const ran = await start([Deno.execPath(), "run", "--no-prompt", "--no-config", "use.ts"], project.root).finished;
  assertExit(ran, 0, "BugFinder object", "ContinuousBugFixer object", "CommitError object", "BugFixError object");
});

Deno.test("the parts find, fix, verify and commit, beside the user's own changes", async () => {
  using project = await repo(
    { ...planted({ a: "bad", b: "bad", c: "bad", d: "bad" }), "mine": "old" },
    "if [ $name = d ]; then echo junk | tee mine > src/d; git add -A; else echo ok > src/$name; fi",
  );
  project.write({ "mine": "staged", "untracked": "mine" });
  await project.git("add", "mine");
  const [a, b, c, d] = await new BugFinder(project.root).findBugs();
  const expected = { filePath: "src/a", errorMessage: "got bad", testName: "a", testFile: "tests/a.sh" };
  const hints = {
    rerunCmd: ["sh", "run_tests.sh", ".badguys/bug-fix/rerun.xml"],
    relatedTests: [],
    suspects: ["src/a"],
  };
  assert.deepEqual(a, { ...expected, ...hints, lineNumber: null, traceback: null });
  const [coordinator, manager] = [new BugFixCoordinator(project.root), new CommitManager(project.root)];
  assert.equal(await coordinator.verifyFix(a), false);
  const successes = [];
  for (const bug of [a, b, c, d]) successes.push((await coordinator.fixBug(bug)).success);
  assert.deepEqual(successes, [true, true, true, false]);
  assert.equal(await coordinator.verifyFix(a), true);
  assert.equal(await coordinator.verifyFix({ ...a, testName: "gone" }), false);
  const { commitHash, branch } = await manager.commitFix(a, "My words");
  assert.deepEqual([commitHash, branch], [await project.git("rev-parse", "HEAD"), "main"]);
  assert.equal(await project.git("log", "-1", "--format=%B"), "My words");
  assert.equal((await manager.commitBatch([b, c])).success, true);
  assertHas((await manager.commitFix(d)).error!, "nothing to commit");
  assert.deepEqual(await commits(project), [["src/a"], ["src/b", "src/c"]]);
  assert.equal(await project.git("status", "--porcelain"), "M  mine\n?? untracked");
  assert.equal(project.read("mine"), "staged");
});

Deno.test("a hook that hangs is ended, and the fix is kept", async () => {
  using project = await repo(planted({ a: "bad" }), "", "test_timeout_seconds = 1");
  project.write({ ".git/hooks/commit-msg": "#!/bin/sh\nexec sleep 100\n", "src/a": "ok" });
  const bug = {
    filePath: "src/a",
    errorMessage: "bad",
    testName: "a",
    testFile: "",
    lineNumber: null,
    traceback: null,
  };
  assertHas((await new CommitManager(project.root).commitFix(bug)).error!, "timed out");
  assert.deepEqual([await commits(project), project.read("src/a")], [[], "ok"]);
});

Deno.test("execute runs the loop, and errors have their types", async () => {
  using project = await repo(planted({ a: "bad" }), "");
  const fixer = new ContinuousBugFixer(project.root, { fixerCmd: ["sh", "-c", "echo ok > src/a"] });
  assert.equal((await fixer.execute({ maxIterations: 0 })).errorType, "ConfigurationError");
  assert.equal((await fixer.execute({ signal: AbortSignal.abort() })).error, "the run was interrupted");
  const { success, bugsFixed, summary } = await fixer.execute({ autoCommit: false });
  assert.deepEqual([success, bugsFixed, summary.fixRate, await commits(project)], [true, 1, 1, []]);
  await assert.rejects(new BugFinder(project.root).findBugs("nope"), TestExecutionError);
  await assert.rejects(new BugFinder(project.root, { runner: "junit", testCmd: [] }).findBugs(), ConfigurationError);
});

Deno.test("a program that imports mod.ts by URL has working protect globs", async () => {
  using project = await repo(planted({ a: "bad" }), "echo ok > src/a", `${SHELL_RUNNER}\nprotect = ["src/*"]`);

  // The URL's path is the file's own, since lanes start from there.
  const server = start([
    Deno.execPath(),
    "eval",
    "--no-config",
    `
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: ({ port }) => Deno.writeTextFileSync("../port", String(port)) },
      ({ url }) => new Response(Deno.readFileSync(decodeURI(new URL(url).pathname)), { headers: { "content-type": "text/typescript" } }));`,
  ], project.root);

  try {
    await eventually("it listens", () => project.has("../port") && project.read("../port") !== "");
    const host = `127.0.0.1:${project.read("../port")}`;
    project.write({
      "../use.ts": `import { ContinuousBugFixer } from "http://${host}${ROOT}/mod.ts";
        console.log(JSON.stringify(await new ContinuousBugFixer().execute()));`,
    });

    const flags = [
      "--no-config",
      "--no-lock",
      "--no-prompt",
      `--reload=http://${host}/`,
      `--allow-import=${host}`,
      ...PERMISSIONS,
    ];
    const ran = await start([Deno.execPath(), "run", ...flags, "../use.ts"], project.root, { env: ENV }).finished;
    assertExit(ran, 0, "protected files: src/a");
  } finally {
    Deno.kill(server.pid);
    await server.finished;
  }
});
