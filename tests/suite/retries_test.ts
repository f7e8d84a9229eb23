import assert from "node:assert/strict";
import { assertExit, assertFailed, assertHas } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

/** A step that does `what` on its first run only, and counts its runs in the repo. */
function atFirst(name: string, what: string): string {
  return sh(`echo >> ${name}.runs; [ $(wc -l < ${name}.runs) -gt 1 ] || { ${what}; }`);
}

Deno.test("--retries shows what is flaky, and never excuses harm", async () => {
  using project = new TempProject({
    ...suite(`[safety]\nprohibit = ["forbidden"]\nleak_grace_seconds = 0.1`, {
      "test_flaky.toml": atFirst("flaky", "echo at first >&2; exit 7"),
      "test_broken.toml": sh("echo >> broken.runs; false"),
      "test_leak.toml": atFirst("leak", "sleep 20 >/dev/null 2>&1 & true"),
      "test_prohibited.toml": atFirst("prohibited", "forbidden"),
      "test_z_head.toml": atFirst("head", "git commit -q --allow-empty -m x"),
      "test_commit.toml": `makes_commit = true\n${atFirst("commit", "false")}`,
    }),
    "bin/forbidden": "#!/bin/sh\n",
  });
  await project.commitAll();
  const env = { PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` };
  const report = await project.report(["--retries", "2", "--junit", "out.xml"], { env });

  const runs = ["flaky", "broken", "leak", "prohibited", "head", "commit"].map((name) =>
    project.read(`${name}.runs`).length
  );
  assert.deepEqual(runs, [2, 3, 1, 1, 1, 1]);
  assert.ok(report.tests.every(({ status }) => status === "failed"));
  assert.deepEqual(report.tests.filter((test) => "flaky" in test).map(({ name }) => name), ["test_flaky"]);
  assertFailed(report.test("test_flaky"), "assertion", "at first");
  assertHas(project.read("out.xml"), `<failure type="assertion" message="flaky: `);

  const allowed = ["-k", "flaky", "--retries", "1", "--allow-flaky"];
  project.write({ "flaky.runs": "" });
  const text = await project.run([...allowed, "--junit", "out.xml"], { env: { GITHUB_ACTIONS: "true" } });
  assertExit(text, 0, "--- FLAKY: test_flaky", "at first", "::warning ", "1 passed, 0 failed, 0 skipped (1 flaky)");
  assertHas(project.read("out.xml"), "<flakyFailure ", `failures="0"`);

  project.write({ "flaky.runs": "" });
  assertExit(
    await project.run([...allowed, "--format", "tap"]),
    0,
    /^ok 1 - test_flaky\n +---\n +flaky: true/m,
    "at first",
  );
});
