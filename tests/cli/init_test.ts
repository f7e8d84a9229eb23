import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";

Deno.test("init writes a suite that passes in an empty folder", async () => {
  using project = new TempProject();
  assertExit(await project.run(["init"]), 0, "created badguys/config.toml");
  assert.match(project.read("badguys/config.toml"), /^workdir = "scratch"$/m);

  // As in a fresh clone: a run brings back the schemas that the files point at.
  Deno.renameSync(project.path(".badguys/schemas"), project.path(".badguys/moved"));
  assertExit(await project.run(), 0, "--- PASS: test_000_guard", "2 passed, 0 failed, 0 skipped");
  for (const [file, title] of [["badguys/config.toml", "config"], ["badguys/tests/test_missing_file.toml", "test"]]) {
    const path = project.read(file).match(/^#:schema (.+)\n/)![1];
    assert.equal(JSON.parse(project.read(`${file}/../${path}`)).title, `badguys ${title}`);
  }
});

Deno.test("init overwrites nothing", async () => {
  using project = new TempProject({ "badguys/tests/test_missing_file.toml": "steps = []\n" });
  assertExit(await project.run(["init"]), 0, "kept badguys/tests/test_missing_file.toml");
  assert.equal(project.read("badguys/tests/test_missing_file.toml"), "steps = []\n");
  project.write({ "badguys/config.toml": "# mine\n" });
  assertExit(await project.run(["init"]), 0, "exists already");
  assert.equal(project.read("badguys/config.toml"), "# mine\n");
});
