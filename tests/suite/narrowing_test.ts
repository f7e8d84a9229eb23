import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { assertRefused, listTests } from "../support/without_lanes.ts";

const FILES = suite(QUICK, {
  "net/test_fetch.toml": `tags = ["slow"]\nsteps = []`,
  "net/test_push.toml": "cases = { force = {}, plain = {} }\nsteps = []",
  "network/test_dns.toml": "steps = []",
  "test_guard.toml": "is_guard = true\nsteps = []",
  "test_local.toml": `tags = ["slow"]\nsteps = []`,
});
const ALL = ["fetch", "push[force]", "push[plain]", "dns", "local"];

/** What is selected besides the guard, which must come first. */
function besidesGuard(names: string[]): string[] {
  const [guard, ...rest] = names.map((name) => name.replace("test_", ""));
  assert.equal(guard, "guard");
  return rest;
}

async function listed(project: TempProject, args: string[]): Promise<string[]> {
  return besidesGuard((await listTests(project, args)).names);
}

Deno.test("paths, -m and -k narrow together, from any folder", async () => {
  using project = new TempProject(FILES);
  const args = ["../test_local.toml", ".", "net", "-m", "slow or network", "-k", "not LOCAL"];
  const ran = await project.run(["--list-tests", ...args], { cwd: "badguys/tests/network" });
  assertExit(ran, 0);
  assert.deepEqual(besidesGuard(ran.stdout.trim().split("\n")), ["fetch", "dns"]);
});

Deno.test("a slip in narrowing is never a quiet pass", async () => {
  using project = new TempProject(FILES);
  const args = ["-k", "nope", "-m", "not slwo"];
  await assertRefused(
    project,
    args,
    "FAIL: no tests selected",
    "fix:",
    `no test has the tag "slwo"; did you mean "slow"?`,
  );
});

Deno.test("shards run every test exactly once, however each is shuffled", async () => {
  using project = new TempProject(FILES);
  const shard = (index: number) => listed(project, ["--shard", `${index}/2`, "--shuffle", `--seed=${index}`]);
  assert.deepEqual([...await shard(1), ...await shard(2)].sort(), ALL.toSorted());
  assertExit(
    await project.run(["--shard", "9/9", "-m", "not slwo"]),
    0,
    "has no tests of its own",
    `tag "slwo"`,
    "1 passed",
  );
});

Deno.test("--shuffle prints a seed that gives the same order again", async () => {
  using project = new TempProject(FILES);
  const ran = await project.run(["--shuffle", "-j", "1"]);
  assertHas(ran.stderr, /--seed \d+/);
  const order = [...ran.stdout.matchAll(/PASS: test_(\S+)/g)].map(([, name]) => name);
  assert.deepEqual(
    ["guard", ...await listed(project, ["--shuffle", ...ran.stderr.match(/--seed \d+/)![0].split(" ")])],
    order,
  );
});

Deno.test("a folder that is also linked is listed once, under its own name", async () => {
  using project = new TempProject(FILES);
  for (const link of ["a", "z"]) Deno.symlinkSync("network", project.path(`badguys/tests/${link}`));
  Deno.symlinkSync("..", project.path("badguys/tests/net/loop"));
  assert.deepEqual(await listed(project, []), ALL);
});
