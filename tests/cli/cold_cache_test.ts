import assert from "node:assert/strict";
import { cliWithCache, FENCED, NEEDS_GUARD, reportBy } from "../fence/support.ts";
import { assertFailed, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

// From source, an empty cache would need the registry.
const ignore = NEEDS_GUARD.ignore || Boolean(Deno.env.get("SELFTEST_FROM_SOURCE"));

Deno.test("the first run after an install, with Deno's cache empty, fences test code", { ignore }, async () => {
  using cache = new TempProject();
  using project = new TempProject(suite(FENCED, {
    ...tsTest("test_own", `async run() { await Deno.writeTextFile("a", ""); return [{ pathExists: "a" }]; }`),
    ...tsTest(
      "test_outside",
      `async run({ repoRoot }) {
        await Promise.allSettled(Array.from({ length: 40 }, () => Deno.writeTextFile(repoRoot + "/decoy", "")));
        return [];
      }`,
    ),
  }));

  const report = await reportBy(project, cliWithCache(cache.root));
  assertPassed(report.test("test_own"));
  assertFailed(report.test("test_outside"), "breach");
  assert.ok(!project.has("decoy"));
  assert.notDeepEqual([...Deno.readDirSync(cache.root)], [], "Deno used another cache");
});
