import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { QUICK } from "../support/tables.ts";

const FILES = suite(QUICK, {
  "net/test_fetch.toml": `tags = ["slow"]\nsteps = []`,
  "net/test_push.toml": "cases = { force = {}, plain = {} }\nsteps = []",
  "network/test_dns.toml": "steps = []",
  "test_guard.toml": "is_guard = true\nsteps = []",
  "test_local.toml": `tags = ["slow"]\nsteps = []`,
});
const ALL = ["fetch", "push[force]", "push[plain]", "dns", "local"];

/** What is selected besides the guard, which must come first. */
async function listed(project: TempProject, args: string[], cwd?: string): Promise<string[]> {
  const ran = await project.run(["--list-tests", ...args], { cwd });
  assertExit(ran, 0);
  const [guard, ...rest] = ran.stdout.trim().split("\n").map((name) => name.replace("test_", ""));
  assert.equal(guard, "guard");
  return rest;
}

Deno.test("narrowing keeps the guard", async (t) => {
  using project = new TempProject(FILES);
  const selections: [args: string[], names: string[], cwd?: string][] = [
    [["badguys/tests/net/"], ["fetch", "push[force]", "push[plain]"]],
    [["../test_local.toml", "."], ["dns", "local"], "badguys/tests/network"],
    [["-k", "PUSH and not (force or x)"], ["push[plain]"]],
    [["-m", "net and not slow"], ["push[force]", "push[plain]"]],
    [["net", "-m", "slow", "-k", "fetch or local"], ["fetch"]],
    [["--exclude", "test_push", "--exclude", "test_d?s"], ["fetch", "local"]],
  ];
  for (const [args, names, cwd] of selections) {
    await t.step(args.join(" "), async () => assert.deepEqual(await listed(project, args, cwd), names));
  }
});

Deno.test("a slip in narrowing is never a quiet pass", async (t) => {
  using project = new TempProject(FILES);
  const slips: [args: string[], code: number, ...says: string[]][] = [
    [["-k", "nope"], 1, "no tests selected"],
    [["-m", "not slwo"], 0, `no test has the tag "slwo"; did you mean "slow"?`],
    [["test_local"], 1, "use -k test_local"],
    [["-k", "push force"], 2, `expected "and" or "or", but found "force"`],
    [["--shard", "0/2"], 2, "I from 1 to N"],
    [["--seed", "1"], 2, "add --shuffle"],
  ];
  for (const [args, code, ...says] of slips) {
    await t.step(args.join(" "), async () => assertExit(await project.run(args), code, ...says));
  }
});

Deno.test("shards run every test exactly once, however each is shuffled", async () => {
  using project = new TempProject(FILES);
  const shards = [1, 2, 3].map((index) => listed(project, ["--shard", `${index}/3`, "--shuffle", `--seed=${index}`]));
  assert.deepEqual((await Promise.all(shards)).flat().sort(), ALL.toSorted());
  assertExit(await project.run(["--shard", "9/9"]), 0, "has no tests of its own", "1 passed");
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
  assert.notDeepEqual(await listed(project, ["--shuffle", "--seed", "1"]), ALL);
});

Deno.test("a folder that is also linked is listed once, under its own name", async () => {
  using project = new TempProject(FILES);
  for (const link of ["a", "z"]) Deno.symlinkSync("network", project.path(`badguys/tests/${link}`));
  Deno.symlinkSync("..", project.path("badguys/tests/net/loop"));
  assert.deepEqual(await listed(project, []), ALL);
});
