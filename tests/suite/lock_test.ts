import assert from "node:assert/strict";
import { PERMISSIONS } from "../../lib/base/locate.ts";
import { Lock } from "../../lib/suite/lock.ts";
import { assertExit, assertHas } from "../support/assertions.ts";
import { FAILING, HOLDING, marking, QUICK, whileHolding } from "../support/cases.ts";
import { start, suite, TempProject } from "../support/project.ts";
import { assertRefused, listTests } from "../support/without_lanes.ts";

const STEAL = { onConflict: "steal", ttlSeconds: 100 } as const;
const LOCK = ".badguys/lock";

async function deadPid(): Promise<number> {
  const { pid, finished } = start(["true"], "/");
  await finished;
  return pid;
}

function age(path: string): void {
  Deno.utimeSync(path, 1000, 1000);
}

Deno.test("a live holder stops a second run, even one that would steal, and keeps its lock and logs", async () => {
  using project = new TempProject({
    ...suite(QUICK, { "test_hold.toml": HOLDING }),
    "badguys/steal.toml": `[lock]\non_conflict = "steal"\nttl_seconds = 0`,
  });
  const ran = await whileHolding(project, async ({ pid }) => {
    const content = project.read(LOCK);
    assert.match(content, new RegExp(`^pid=${pid}\nstarted=\\d{10}\n$`));
    const says = [`held by pid ${pid}, which is alive`, /age is \d+s\nfix: wait/];
    assertExit(await project.run(), 1, ...says);
    await assertRefused(project, ["--config", "badguys/steal.toml"], ...says);
    assert.deepEqual((await listTests(project)).names, ["test_hold"]);
    assert.equal(project.read(LOCK), content);
    assertHas(project.read(".badguys/logs/test_hold.log"), "\nwaiting\n");
  });
  assertExit(ran, 0);
  assert.ok(!project.has(LOCK));
});

Deno.test("a lock that the tool cleans away is taken again, and git status stays clean", async () => {
  using project = new TempProject(suite("", {
    "test_a.toml": `[[steps]]\nargv = ["git", "clean", "-fdx"]\nstdout = ".badguys"`,
    "test_b.toml": `[[steps]]\nfile = "${LOCK}"\ncontent = "pid="`,
  }));
  await project.commitAll();
  assertExit(await project.run(), 0);
  assert.ok(!project.has(LOCK));
  assert.equal(await project.git("status", "--porcelain"), "");
});

Deno.test("a lock at a custom path is released after a failure and after a refusal", async () => {
  const test = `[[steps]]\npath_exists = "run/my.lock"\n${FAILING}`;
  using project = new TempProject(suite(`lock.path = "run/my.lock"`, { "test_a.toml": test }));
  assertExit(await project.run(), 1, "2 of 2");
  await assertRefused(project, ["--include", "nothing"], "matches no test");
  assert.ok(!project.has("run/my.lock"));
});

Deno.test("a dead holder's lock stops the run by default, and steal takes it", async () => {
  const content = `pid=${await deadPid()}\nstarted=1000\n`;
  using project = new TempProject({ ...suite("", { "test_a.toml": marking("ran") }), [LOCK]: content });
  await assertRefused(project, [], "which is not running", `rm ${project.path(LOCK)}`);
  assert.ok(project.read(LOCK) === content && !project.has("ran"));
  project.write({ "badguys/config.toml": `lock.on_conflict = "steal"` });
  assertExit(await project.run(), 0, "1 passed");
  assert.ok(!project.has(LOCK));
});

Deno.test("only a lock older than the TTL is stolen, and an empty or garbled one ages by its mtime", async () => {
  const pid = await deadPid();
  for (const content of ["", "\0junk", "pid=\nstarted=soon", `pid=${pid}\n`, `pid=${pid}\nstarted=${Date.now()}\n`]) {
    using project = new TempProject({ lock: content });
    assert.throws(() => Lock.take(project.path("lock"), STEAL), /is held by/);
    age(project.path("lock"));
    using _lock = Lock.take(project.path("lock"), STEAL);
    assertHas(project.read("lock"), `pid=${Deno.pid}\n`);
  }
});

Deno.test("a holder never removes a lock that has become another's", () => {
  using project = new TempProject();
  {
    using _lock = Lock.take(project.path("lock"), STEAL);
    Deno.removeSync(project.path("lock"));
    project.write({ lock: "pid=1\nstarted=1\n" });
  }
  assert.equal(project.read("lock"), "pid=1\nstarted=1\n");
});

Deno.test("a tracked file or a folder is never taken for a garbled lock", async () => {
  using project = new TempProject({ "notes.txt": "mine", "folder/file": "" });
  await project.commitAll();
  for (const [name, reason] of [["notes.txt", /git tracks notes.txt/], ["folder", /other than a lock/]] as const) {
    age(project.path(name));
    assert.throws(() => Lock.take(project.path(name), STEAL), reason);
  }
  assert.equal(await project.git("status", "--porcelain"), "");
});

// Each line of input names a lock to go for. Winners keep theirs, so a second winner cannot be a later one.
const CONTENDER = `import { Lock } from ${JSON.stringify(import.meta.resolve("../../lib/suite/lock.ts"))};
for await (const bytes of Deno.stdin.readable) {
  try {
    Lock.take(new TextDecoder().decode(bytes), ${JSON.stringify(STEAL)});
    console.log("won");
  } catch (error) {
    console.log(error.message.includes("is held by") ? "lost" : error.message);
  }
}`;

Deno.test("of four contenders that steal at once, exactly one wins", async () => {
  using project = new TempProject({ "contender.js": CONTENDER });
  const stale = `pid=${await deadPid()}\nstarted=1000\n`;
  const args = ["run", "-q", ...PERMISSIONS, project.path("contender.js")];
  const contenders = [1, 2, 3, 4].map(() => {
    const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
    return { child, input: child.stdin.getWriter(), output: child.stdout.getReader() };
  });
  try {
    for (let round = 0; round < 300; round++) {
      project.write({ [`lock${round}`]: stale });
      const answers = await Promise.all(contenders.map(async ({ input, output }) => {
        await input.write(new TextEncoder().encode(project.path(`lock${round}`)));
        return new TextDecoder().decode((await output.read()).value).trim();
      }));
      assert.deepEqual(answers.sort(), ["lost", "lost", "lost", "won"], `round ${round}`);
    }
  } finally {
    await Promise.all(contenders.flatMap(({ child, input, output }) => [input.close(), output.cancel(), child.status]));
  }
});
