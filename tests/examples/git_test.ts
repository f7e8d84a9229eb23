import assert from "node:assert/strict";
import { join } from "node:path";
import { assertExit, assertPassed } from "../support/assertions.ts";
import { ROOT } from "../support/project.ts";
import { copyOfSuites } from "./copy.ts";

Deno.test("the git suite is green, and leaves the repo as it was", async () => {
  using project = copyOfSuites();
  await project.commitAll();
  const report = await project.report(["--config", "suites/git/config.toml", "-j1"]);
  assertExit(report, 0);
  report.tests.forEach(assertPassed);
  assert.ok(new Set(report.tests.map(({ file }) => file)).size > 10);
  assert.equal(await project.git("status", "--porcelain"), "");
});

Deno.test("the git suite is mostly TOML, and its median test has at most 15 lines", () => {
  const folder = join(ROOT, "suites/git/tests");
  const names = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) => name.startsWith("test_"));
  assert.ok(names.filter((name) => name.endsWith(".toml")).length > names.length / 2);
  const lengths = names.map((name) => Deno.readTextFileSync(join(folder, name)).trimEnd().split("\n").length);
  lengths.sort((a, b) => a - b);
  assert.ok(lengths[Math.floor(lengths.length / 2)] <= 15, `lengths: ${lengths}`);
});
