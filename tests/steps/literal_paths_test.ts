import { assertFailed, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

Deno.test("a step does not pass just because nothing expanded its path", async () => {
  const after = (path: string) => `run: () => [{ write: "sub/a.tmp", content: "" }, { pathAbsent: "${path}" }]`;
  using project = new TempProject(suite('suite.workdir = "scratch"', {
    ...tsTest("test_match", after("sub/*.tmp")),
    ...tsTest("test_no_match", after("sub/*.lock")),
    ...tsTest("test_placeholder", after("{{scratch}}/sub/a.tmp")),
    ...tsTest("test_word", `run: () => [{ argv: ["cat", "{{scratch}}/a"], expectRc: 1 }]`),
    ...tsTest("test_flag", `run: () => [{ argv: ["grep", "--file={{home}}/a"], expectRc: 2 }]`),
    ...tsTest("test_script", `run: () => [{ shell: "cat {{tmp}}/a", expectRc: 1 }]`),
    ...tsTest("test_template", `run: () => [{ argv: ["echo", "{{home}}", "in {{scratch}}"] }]`),
    "tool": "#!/bin/sh\n",
    "test_in_repo.toml": `[[steps]]\nargv = ["./badguys/tests/tool"]\n`,
    "test_described.toml": `cases.a.why = "a remark"\n[[steps]]\npath_absent = "a"\n`,
  }));
  const report = await project.report();
  assertFailed(report.test("test_match"), "assertion", "sub/*.tmp matches something", "a.tmp");
  assertPassed(report.test("test_no_match"));
  assertFailed(report.test("test_placeholder"), "error", "only TOML has");
  for (const name of ["word", "flag", "script"]) assertFailed(report.test(`test_${name}`), "error", "only TOML fills");
  assertPassed(report.test("test_template"));
  assertFailed(report.test("test_in_repo"), "spawn_error", "write {{repo_root}}/badguys/tests/tool");
  assertPassed(report.test("test_described[a]"));
});
