import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

Deno.test("a full run warns of unused snapshots, and --prune deletes those alone", async () => {
  const snapped = sh("echo a", "stdout.snapshot = true");
  const unused = ["test_a.step2.stdout.snap", "test_gone[x].step1.stderr.snap"];
  const kept = [
    "test_a.step1.stdout.snap",
    "test_skipped.step1.stdout.snap",
    "test_fails.step2.stdout.snap",
    "test_excluded.step1.stdout.snap",
    "data/test_sample.step1.stdout.snap",
    "test_linked_to.step1.stdout.snap",
    "test_of_another_tool.ts.snap",
  ];
  using project = new TempProject(suite(`[filters]\nexclude = ["test_excluded"]`, {
    "test_a.toml": `fixture = "data"\n${snapped}`,
    "test_skipped.toml": `skip = true\n${snapped}`,
    "test_fails.toml": sh("false") + snapped,
    "test_excluded.toml": snapped,
    "test_links.toml": snapped,
    ...Object.fromEntries([...unused, ...kept].map((name) => [name, "a\n"])),
  }));
  Deno.symlinkSync("test_linked_to.step1.stdout.snap", project.path("badguys/tests/test_links.step1.stdout.snap"));
  const present = () => [...unused, ...kept].filter((name) => project.has(`badguys/tests/${name}`));

  assertExit(await project.run(), 1, "warning: 2 snapshots that no test uses", ...unused);
  await project.run(["--update", "--prune", "-k", "skipped"]);
  assert.deepEqual(present(), [...unused, ...kept]);

  assertExit(await project.run(["--update", "--prune"]), 1, `deleted badguys/tests/${unused[0]}`);
  assert.deepEqual(present(), kept);
});
