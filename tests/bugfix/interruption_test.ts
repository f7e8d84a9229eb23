import assert from "node:assert/strict";
import { assertExit, assertHas, eventually } from "../support/assertions.ts";
import type { TempProject } from "../support/project.ts";
import { assertClean, commits, ENV, isRunning, LOOP, loop, ONCE, planted, readResult, repo } from "./support.ts";

const WAIT = "echo $$ > ../pid.new; mv ../pid.new ../pid; exec sleep 100";

/** Mends a, and on its first go at b does something and waits. */
function fixerThat(does: string): string {
  return `if [ $name = b ] && [ ! -f ../pid ]; then ${does}; ${WAIT}; fi; echo ok > src/$name`;
}

async function startAndWait(project: TempProject, ...args: string[]) {
  // A killed run cannot remove its temporary folders.
  const env = { ...ENV, TMPDIR: project.path("..") };
  const started = project.start([LOOP, "--format", "json", ...args], { env });
  await eventually("it waits", () => project.has("../pid"));
  return started;
}

async function killMidway(project: TempProject, ...args: string[]) {
  const { pid, finished } = await startAndWait(project, ...args);
  Deno.kill(pid, "SIGKILL");
  await finished;
  await eventually("its child is gone", async () => !await isRunning(project.read("../pid")));
}

Deno.test("Ctrl-C rolls back the attempt under way and exits with 130; meanwhile a second loop is refused", async () => {
  using project = await repo(planted({ a: "bad", b: "bad" }), fixerThat("echo half > src/b; git commit -qam half"));
  const { pid, finished } = await startAndWait(project);
  assertExit(await loop(project), 1, `held by pid ${pid}`);
  assert.equal(project.has(".badguys/lock"), false, "the suite's lock is free while the fixer runs");
  Deno.kill(pid, "SIGINT");
  const result = readResult(await finished);
  assertExit(result, 130, "interrupted");
  assert.deepEqual([result.success, result.totals], [false, [2, 1, 1, 0]]);
  assertHas(project.read(result.stderr.match(/\S+\.patch/)![0]), "+half");
  assert.deepEqual(await commits(project), [["src/a"]]);
  await assertClean(project);
  assert.equal(await isRunning(project.read("../pid")), false);
  assertExit(await loop(project, ONCE), 0);
});

Deno.test("after SIGKILL the next run says what it found, and loses nothing", async () => {
  using project = await repo(planted({ a: "bad", b: "bad" }), fixerThat("echo half > src/b"));
  await killMidway(project, "--commit-strategy", "batch");
  project.write({ "notes.txt": "written since" });
  const result = await loop(project);
  assertExit(result, 1, "killed while fixing b", "verified fixes in src/a", "unverified changes in notes.txt, src/b");
  const [verified, unverified] = result.error!.match(/\S+\.patch/g)!.map((path) => project.read(path));
  assertHas(verified, "+ok");
  assertHas(unverified, "+half", "+written since");
  assert.deepEqual(["src/a", "src/b", "notes.txt"].map((path) => project.read(path)), [
    "ok\n",
    "half\n",
    "written since",
  ]);
  await project.git("stash", "-u");
  assertExit(await loop(project, ONCE), 0);
});

Deno.test("a commit of the fixer's does not pass for verified after SIGKILL", async () => {
  using project = await repo(planted({ b: "bad" }), fixerThat("echo true > tests/b.sh; git commit -qam cheat"));
  await killMidway(project);
  assertExit(await loop(project), 1, "nothing has verified");
  assertExit(await loop(project), 1, "nothing has verified", "git reset");
  await project.git("reset", "--hard", "HEAD^");
  assertExit(await loop(project, ONCE), 0, "killed while fixing b");
  assert.deepEqual(await commits(project), [["src/b"]]);
});

Deno.test("SIGKILL while the tests run leaves no lock in the way", async () => {
  using project = await repo({ "tests/waits.sh": `[ -f ../pid ] || { ${WAIT}; }`, ...planted({}) }, "");
  await killMidway(project);
  assert.ok(project.has(".badguys/lock"), "the suite's lock is held while the tests run");
  assertExit(await loop(project, ONCE), 0);
});
