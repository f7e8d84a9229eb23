import assert from "node:assert/strict";
import { assertExit, assertHas, eventually } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { ON_LINUX, sweepIn } from "./support.ts";

Deno.test("a sweep that cannot judge anything fails, and says why", ON_LINUX, async () => {
  using project = new TempProject({ "fx/f": "a\n" });
  assertHas(
    (await sweepIn(project, [], "cat", "missing")).error!,
    "the clean run must pass",
    "exit code 1",
    "No such file",
    `if exit code 1 is its success, sweep it as: sh -c '"$@"; c=$?; [ $c = 1 ] || exit $c' sh COMMAND...`,
  );
  assertHas((await sweepIn(project, [], "no-such-program")).error!, "cannot start");
  assertHas((await sweepIn(project, ["--faults", "disk,spawn"], "cat", "f")).error!, "no points to sweep");
  assertHas(
    (await sweepIn(project, ["--only", "disk:write:h:1"], "cp", "f", "g")).error!,
    "did you mean disk:write:g:1?",
  );
});

Deno.test("bad usage of sweep", async () => {
  using project = new TempProject();
  assertExit(await project.run(["sweep"]), 2, "needs a command");
  assertExit(await project.run(["sweep", "--faults", "dsik", "--", "true"]), 2, 'did you mean "disk"?');
  assertExit(await project.run(["sweep", "--fixture", "nope", "--", "true"]), 1, "--fixture nope: not a folder");
  assertExit(await project.run(["sweep", "--update", "--", "true"]), 2, "--update needs a baseline");
  assertExit(await project.run(["sweep", "--help"]), 0, "runs many times", "outside");
});

Deno.test("without the kernel guard, the faults that need it are refused by name", ON_LINUX, async () => {
  using project = new TempProject({ "fx/f": "a\n", "badguys/config.toml": 'safety.mode = "portable"\n' });
  assertHas(
    (await sweepIn(project, [], "cat", "f")).error!,
    /the disk, spawn, signal, .* faults need the kernel guard/,
  );
  assert.deepEqual((await sweepIn(project, ["--faults", "stdout"], "sh", "-c", "echo a; true")).found, [
    "stdout:silent_failure",
  ]);
});

Deno.test("--max-points samples, and says so", ON_LINUX, async () => {
  using project = new TempProject({ "fx/f": "" });
  const script = "for n in 1 2 3 4 5 6 7 8 9; do echo $n || exit 1; done > g";
  const swept = await sweepIn(project, ["--faults", "disk", "--max-points", "4"], "sh", "-c", script);
  assert.equal(swept.points, 4);
  assertHas(swept.notes.join("\n"), "sampled 4 of 10 points");
  assert.ok(swept.findings[0].alike.includes("litter:disk:write:g:9"), "the last point is among them");
});

Deno.test("an interrupted sweep ends its command", ON_LINUX, async () => {
  using project = new TempProject();
  const { pid, finished } = project.start([
    "sweep",
    "-j",
    "1",
    "--",
    "sh",
    "-c",
    'echo $$ > "$0"; exec sleep 60',
    project.path("pid"),
  ]);
  await eventually("the command runs", () => project.has("pid") && project.read("pid") !== "");
  Deno.kill(pid, "SIGINT");
  assertExit(await finished, 130, "interrupted by SIGINT");
  assert.throws(() => Deno.kill(Number(project.read("pid")), 0), Deno.errors.NotFound);
});
