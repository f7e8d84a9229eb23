import assert from "node:assert/strict";
import { assertExit, assertPassed } from "../support/assertions.ts";
import { copyOfSuites } from "./copy.ts";

Deno.test("the scenes suite is green, and no test has more than 12 lines", async () => {
  using project = copyOfSuites();
  const report = await project.report(["--config", "suites/scenes/config.toml", "-j", "2"]);
  assertExit(report, 0);
  assert.ok(report.tests.length > 15);

  for (const test of report.tests) {
    if (!/not found on PATH/.test(test.skip_reason ?? "")) assertPassed(test);
    assert.ok(project.read(test.file).trimEnd().split("\n").length <= 12, test.file);
  }
});
