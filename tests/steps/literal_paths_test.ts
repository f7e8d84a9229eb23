import { assertFailed, assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

Deno.test("pathAbsent does not pass just because nothing expanded its path", async () => {
  const after = (path: string) => `run: () => [{ write: "sub/a.tmp", content: "" }, { pathAbsent: "${path}" }]`;
  using project = new TempProject(suite(QUICK, {
    ...tsTest("test_match", after("sub/*.tmp")),
    ...tsTest("test_no_match", after("sub/*.lock")),
    ...tsTest("test_placeholder", after("{{scratch}}/sub/a.tmp")),
    ...tsTest("test_template", `run: () => [{ argv: ["echo", "{{scratch}}/a"], stdout: "{{scratch}}" }]`),
    "tool": "#!/bin/sh\n",
    "test_in_repo.toml": `[[steps]]\nargv = ["./badguys/tests/tool"]\n`,
    "test_described.toml": `cases.a.why = "a remark"\n[[steps]]\npath_absent = "a"\n`,
  }));
  const report = await project.report();
  assertFailed(report.test("test_match"), "assertion", "sub/*.tmp matches something", "a.tmp");
  assertPassed(report.test("test_no_match"));
  assertFailed(report.test("test_placeholder"), "error", "only TOML has");
  assertPassed(report.test("test_template"));
  assertFailed(report.test("test_in_repo"), "spawn_error", "write {{repo_root}}/badguys/tests/tool");
  assertPassed(report.test("test_described[a]"));
});
