import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { type Case, checkCases, PASSING, QUICK, script, suiteOf } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";

const IN_REPO = QUICK.replace("scratch", "repo");

const refused = (path: string, reason: string): Case => ({
  run: `return { steps: [], cleanupPaths: [${path}] };`,
  fails: "error",
  says: ["cleanup refused to delete", reason],
});

const PATHS: Record<string, Case> = {
  "files, trees, links and nothing": {
    run: `return { steps: [sh("mkdir -p t/d; : > t/d/f; ln -s ../../../outside t/l; ln -s ../outside l; : > '*'")],
      cleanupPaths: ["t", "l/", "*", "never/made", ctx.scratch + "/x"] };`,
  },
  "after a failure": { run: `return { steps: [sh(": > a; exit 1")], cleanupPaths: ["a"] };`, fails: "assertion" },
  "after a timeout": {
    run: `Deno.mkdirSync("b"); return { steps: [sh("sleep 30", { timeoutSeconds: 0.1 })], cleanupPaths: ["b"] };`,
    fails: "timeout",
  },
  "after a plan that is wrong": {
    run: `Deno.mkdirSync("d"); return { steps: [{ agrv: [] }], cleanupPaths: ["d"] };`,
    fails: "error",
    says: [`did you mean "argv"?`],
  },
  "one refusal spares no other path": {
    run: `Deno.mkdirSync("c"); return { steps: [], cleanupPaths: [".", "c"] };`,
    fails: "error",
    says: ["it is the repo root"],
  },
  "above the repo": refused(`".."`, "the repo lies inside it"),
  "outside the repo": refused(`"../outside/keep"`, "outside the repo"),
  "a neighbour whose name starts alike": refused(`ctx.repoRoot + "2"`, "outside the repo"),
  ".git": refused(`".git"`, "belongs to .git"),
  "inside .git": refused(`"src/../.git/HEAD"`, "belongs to .git"),
  "a tracked file": refused(`"src/main.c"`, "git tracks src/main.c"),
  "a folder that holds one": refused(`"src"`, "git tracks src/main.c"),
  "through a link": refused(`"link/keep"`, "the symlink link"),
  "through a link in scratch": {
    ...refused("", "symlink"),
    run:
      `Deno.symlinkSync(ctx.repoRoot, ctx.scratch + "/l"); return { steps: [], cleanupPaths: [ctx.scratch + "/l/src"] };`,
  },
  "the lock": refused(`".badguys/lock"`, "badguys needs"),
  "a test's log": refused(`".badguys/logs/test_00.log"`, "badguys needs"),
  "the central log": refused(`".badguys/badguys_" + ctx.runId + ".log"`, "badguys needs"),
};

Deno.test("cleanupPaths deletes what the test made, and refuses the rest", async (t) => {
  using project = new TempProject({
    ...suiteOf(IN_REPO, PATHS),
    "src/main.c": "",
    "../outside/keep": "",
    "../project2/keep": "",
  });
  Deno.symlinkSync("../outside", project.path("link"));
  await project.commitAll();
  await checkCases(t, await project.report(), PATHS);
  assert.equal(await project.git("status", "--porcelain"), "");
  assert.deepEqual(["t", "b", "c", "d"].filter((path) => project.has(path)), []);
  assert.ok(project.has("../outside/keep") && project.has("../project2/keep"));
});

const UNTRACKED: Record<string, Case> = {
  "a repository that the test made": { run: `return { steps: [sh("git init -q new/repo")], cleanupPaths: ["new"] };` },
  "one that was there before": refused(`"vendor/lib"`, "vendor/lib is a git repository"),
  "a folder that holds one": refused(`"vendor"`, "vendor/lib is a git repository"),
  "a pattern": refused(`"vendor/*/k??p"`, "vendor/lib/keep is still there"),
};

const note = (word: string): string => `() => Deno.writeTextFileSync("order", "${word} ", { append: true })`;

const FUNCTIONS: Record<string, Case> = {
  "last in, first out, also past one that throws": {
    run: `ctx.cleanup(${note("c")}); ctx.cleanup(() => { throw new Error("oops"); }); ctx.cleanup(${note("b")});
      return [{ fn: () => ctx.cleanup(${note("a")}) }, sh("exit 1")];`,
    fails: ["assertion", "error"],
    says: ["a cleanup function threw Error: oops"],
  },
  "after a timeout, and able to run commands": {
    fields: "timeoutSeconds: 1",
    run: `ctx.cleanup(() => ctx.runner.run(["sh", "-c", "printf 'd ' >> order"])); return [sh("sleep 30")];`,
    fails: "timeout",
  },
  "each under a deadline": {
    run: `ctx.cleanup(${note("e")}); ctx.cleanup(() => new Promise(() => {})); return [];`,
    fails: "timeout",
    says: ["a cleanup function did not finish within 2s"],
  },
};

const OURS = ["workspaces/issue_666/f", "logs/any.log", "successful/issue_666.zip", "unsuccessful/issue_666_v2/f"];
const OTHERS = [
  "workspaces/issue_6661/f",
  "workspaces/issue_666_v2/f",
  "successful/issue_6661.zip",
  "unsuccessful/issue_6661_v2/f",
  "unsuccessful/issue_66.zip",
  "logs/.gitkeep",
  "issue_666.patch",
];

function artifacts(paths: string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [`patches/${path}`, ""]));
}

function artifactsLeft(project: TempProject): string[] {
  return [...OURS, ...OTHERS].filter((path) => project.has(`patches/${path}`));
}

Deno.test("cleanup functions run, and cleanupPaths spares an older repository and expands no pattern", async (t) => {
  const cases = { ...UNTRACKED, ...FUNCTIONS };
  using project = new TempProject({
    ...suiteOf(`${IN_REPO}cleanup_timeout_seconds = 2`, cases),
    "vendor/lib/keep": "",
    ...artifacts([...OURS, ...OTHERS]),
  });
  await project.git("init", "-q", "vendor/lib");
  await checkCases(t, await project.report(), cases);
  assert.ok(project.has("vendor/lib/keep") && project.has("vendor/lib/.git/HEAD") && !project.has("new"));
  assert.equal(project.read("order"), "a b c d e ");
  await t.step("without an issue id, no artifact goes", () => {
    assert.deepEqual(artifactsLeft(project), [...OURS, ...OTHERS]);
  });
});

Deno.test("the issue's artifacts go before and after each test, and no other issue's", async () => {
  const test = OURS.map((path) => `[[steps]]\npath_absent = "patches/${path}"\n`).join("") +
    OURS.map((path) => `[[steps]]\nwrite = "patches/${path}"\ncontent = ""\n`).join("");
  using project = new TempProject({
    ...suite("suite.issue_id = 666", { "test_a.toml": test }),
    ...artifacts([...OURS, ...OTHERS]),
  });
  assertExit(await project.run(), 0);
  assert.deepEqual(artifactsLeft(project), OTHERS);
});

Deno.test("engine cleanup spares the run's own logs", async () => {
  const config = `[suite]\nissue_id = 1\nlogs_dir = "patches/logs"\ncentral_log_pattern = "patches/logs/all.log"`;
  using project = new TempProject(suite(config, { "test_a.toml": script(": > patches/logs/tool.log") }));
  assertExit(await project.run(), 0);
  const left = [...Deno.readDirSync(project.path("patches/logs"))].map(({ name }) => name);
  assert.deepEqual(left.sort(), ["all.log", "test_a.log"]);
});

Deno.test("engine cleanup refuses tracked files, links and folders that it cannot read", async () => {
  using project = new TempProject({
    ...suite("suite.issue_id = 666", { "test_a.toml": PASSING }),
    "patches/successful/issue_666.zip": "",
    "app/server.log": "",
  });
  Deno.symlinkSync("../app", project.path("patches/logs"));
  Deno.symlinkSync("workspaces", project.path("patches/workspaces"));
  await project.commitAll();
  const says = ["git tracks patches/successful/issue_666.zip", "the symlink patches/logs", "patches/workspaces/*"];
  assertExit(await project.run(), 1, ...says);
  assert.equal(await project.git("status", "--porcelain"), "");
});
