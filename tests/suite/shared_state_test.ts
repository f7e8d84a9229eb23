import assert from "node:assert/strict";
import { assertExit, assertFailed } from "../support/assertions.ts";
import { type Case, checkCases, FAILING, QUICK, suiteOf } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { namesIn, sh } from "../support/tables.ts";
import { listTests } from "../support/without_lanes.ts";

Deno.test("what test code patches reaches no other test", async (t) => {
  const cases: Record<string, Case> = {
    "a test replaces built-ins": {
      run: `Deno.lstatSync = () => { throw new Deno.errors.NotFound(); };
        Array.prototype.extra = 1;
        (await import("node:fs")).default.existsSync = () => false;
        return [];`,
    },
    "the next has the real ones": {
      run: `assert.ok((await import("node:fs")).default.existsSync(".") && ![].extra);
        return [sh("touch lock"), { pathAbsent: "lock" }];`,
      fails: "assertion",
      says: ["lock exists"],
    },
    "a missing runner is no exit code": {
      run: `return [{ argv: ctx.runnerCmd, expectRc: 2 }];`,
      fails: "spawn_error",
      says: ["am_patch.py", "suite.runner_cmd"],
    },
    "nor in a shell step that hides the complaint": {
      run: `return [{ shell: "echo | " + ctx.runnerCmd.join(" ") + " 2>/dev/null; true" }];`,
      fails: "spawn_error",
      says: ["am_patch.py", "suite.runner_cmd"],
    },
    "nor in another folder": {
      run: `return [{ shell: "cd ~; " + ctx.runnerCmd.join(" "), expectRc: 2 }];`,
      fails: "spawn_error",
    },
    "a shell step may make the runner, also in another folder": {
      run: `const make = "mkdir scripts; : > scripts/am_patch.py; " + ctx.runnerCmd.join(" ");
        return [{ shell: "cd ~; " + make }, { shell: make }];`,
    },
    "or remove it again, and the runner may miss a file of its own": {
      run: `const make = "mkdir scripts; echo 'print(__file__ + \\": no such file\\")' > scripts/am_patch.py; ";
        return [{ shell: "cd ~; " + make + ctx.runnerCmd.join(" ") + "; rm -r scripts" }];`,
    },
    "no flag of Deno's is advised": {
      run: `Deno.dlopen("none", {});`,
      fails: "error",
      says: [/^(?![^]*--allow)/, "use a command"],
    },
    "a test's own checks do not look through its mock": {
      run: `Deno.lstatSync = Deno.statSync = () => { throw new Deno.errors.NotFound(); };
        return [sh("touch lock"), { pathAbsent: "lock" }];`,
      fails: "assertion",
      says: ["lock exists"],
    },
  };
  using project = new TempProject(suiteOf(QUICK, cases));
  // The default runner is Python, and the system's own starts several times quicker than one behind a version manager.
  const env = { PATH: `/usr/bin:${Deno.env.get("PATH")}` };
  await checkCases(t, await project.report([], { env }), cases);
});

Deno.test("tests that share engine cleanup do not overlap, and -v says what it deleted", async () => {
  const folder = "{{repo_root}}/patches/workspaces/issue_7";
  const alone = sh(`mkdir -p ${folder}; mkdir ${folder}/mine; sleep 0.2; test -d ${folder}/mine`);
  const tests = { "test_a.toml": alone, "test_b.toml": alone };
  using project = new TempProject(suite(`${QUICK}issue_id = 7`, tests));
  assertExit(await project.run(["-j2", "-v"]), 0, "engine cleanup deleted patches/workspaces/issue_7");
});

Deno.test("an undeclared commit stops the run, and what never ran counts as failed last time", async () => {
  const commit = sh("git commit -q --allow-empty -m stray");
  using project = new TempProject(suite("", { "test_a.toml": commit, "test_b.toml": FAILING }));
  await project.commitAll();

  const stopped = await project.report(["--repeat", "3"]);
  assert.deepEqual(namesIn(stopped), ["test_a"]);
  assertFailed(stopped.test("test_a"), "error", "HEAD moved");
  assert.equal(await project.git("rev-list", "--count", "HEAD"), "2");

  // Without a notice, since with no failures on record all tests would be listed too.
  assert.deepEqual(await listTests(project, ["--last-failed"]), { names: ["test_a", "test_b"], notices: "" });
});
