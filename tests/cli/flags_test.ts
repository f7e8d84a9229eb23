import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { marking } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

const BAD_USAGE: [args: string[], ...says: string[]][] = [
  [["--inclde", "x"], "unknown option --inclde", "did you mean --include?"],
  [["-z"], "unknown option -z", "--help"],
  [["--include", "--list-tests"], "--include needs a value"],
  [["--config="], "--config needs a value"],
  [["--list-tests=yes"], "takes no value"],
  [["--commit-limit", "-1"], `expected a whole number of at least 0, got "-1"`],
  [["--log-verbosity", "quite"], `did you mean "quiet"?`],
  [["-qv"], "-q and -v are mutually exclusive"],
];

Deno.test("bad usage exits with 2, gives the fix and runs nothing", async (t) => {
  using project = new TempProject(suite("", { "test_a.toml": marking("ran") }));
  for (const [args, ...says] of BAD_USAGE) {
    await t.step(args.join(" "), async () => assertExit(await project.run(args), 2, "\nfix: ", ...says));
  }
  assert.ok(!project.has("ran"));
});

Deno.test("--help and --version need no config, on any subcommand", async () => {
  using project = new TempProject();
  assertExit(await project.run(["--help"]), 0, "Usage: badguys", "--commit-limit N", "-q, --quiet");
  assertExit(await project.run(["init", "--help"]), 0, "Usage: badguys init");
  assertExit(await project.run(["run", "--version"]), 0, /^badguys \d+\.\d+\.\d+\n$/);
  assert.deepEqual([...Deno.readDirSync(project.root)], []);
});

Deno.test("the runner's verbosity comes from the flag, else the config, else not at all", async () => {
  const test = tsTest("test_a", `run(ctx) { Deno.writeTextFileSync("seen", ctx.runnerCmd.join(" ")); return []; }`);
  using project = new TempProject(suite(`[suite]\nrunner_cmd = ["tool"]\n`, test));
  const seen = async (...args: string[]) => (assertExit(await project.run(args), 0), project.read("seen"));
  assert.equal(await seen("run"), "tool");
  project.write({ "badguys/config.toml": `[suite]\nrunner_cmd = ["tool"]\nrunner_verbosity = "quiet"` });
  assert.equal(await seen(), "tool --verbosity=quiet");
  assert.equal(await seen("--runner-verbosity", "debug"), "tool --verbosity=debug");
});
