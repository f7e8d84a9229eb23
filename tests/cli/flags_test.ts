import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { marking } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

Deno.test("bad usage exits with 2, gives the fix and runs nothing", async () => {
  using project = new TempProject(suite("", { "test_a.toml": marking("ran") }));
  // One is found while the flags are parsed, and one when their values are checked.
  assertExit(await project.run(["--inclde", "x"]), 2, "unknown option --inclde", "\nfix: did you mean --include?");
  assertExit(await project.run(["-qv"]), 2, "-q and -v are mutually exclusive", "\nfix: ");
  assert.ok(!project.has("ran"));
});

Deno.test("a tests subfolder keeps its name, though a newer subcommand has the same or a like one", async () => {
  const folders = ["exec", "record", "records", "completion"];
  using project = new TempProject(
    suite("", Object.fromEntries(folders.map((name) => [`${name}/test_${name}.toml`, marking(name)]))),
  );
  assertExit(await project.run(["exec", "record", "-q"]), 0, "2 passed");
  assertExit(await project.run(["records", "--list-tests"]), 0, /^test_records\n$/);
  assertExit(await project.run(["completion", "fish"]), 0, "complete -c badguys");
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
