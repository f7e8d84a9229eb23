import assert from "node:assert/strict";
import { assertFailed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

/** A script in which `$n` is the number of this execution. */
const counting = (name: string, script: string, more = "") =>
  sh(`echo >> {{repo_root}}/${name}; n=$(($(wc -l < {{repo_root}}/${name}))); ${script}`, more);

const TESTS: Table = {
  steady: [counting("steady", "test ! -e mark && touch mark")],
  masked_parts_may_vary: [counting("masked", `echo "$PWD $HOME took \${n}ms"`)],
  output: [counting("output", "echo same; echo n=$((n / 3))"), "nondeterministic", "run 3", "| -n=0", "| +n=1"],
  bytes_that_are_not_text: [counting("bytes", `printf "\\\\37$n" >&2`), "nondeterministic", "stderr of step 1"],
  end_of_long_output: [counting("long", "seq 300000; echo $n"), "nondeterministic", "checksum"],
  allowed_exit_codes: [counting("codes", "exit $n", "expect_rc = [1, 2, 3]"), "nondeterministic", "exit_code"],
  passes_only_at_first: [
    counting("first", "test $n = 1"),
    ["nondeterministic", "assertion"],
    "run 1 passed, and run 2 failed",
  ],
  passes_only_later: [counting("later", "test $n != 1"), ["nondeterministic", "assertion"], "run 2 passed"],
  always_fails: [sh("exit 1"), "assertion"],
};

Deno.test("--repeat fails what varies", async (t) => {
  using project = new TempProject(suite(`${QUICK}redact = ['\\d+ms']\n`, {
    ...filesOf(TESTS),
    ...tsTest("test_runner", `async run(ctx) { await ctx.runner.run(["sh", "-c", "echo $$"]); return []; }`),
  }));
  const report = await project.report(["--repeat", "3"]);
  await checkVerdicts(t, report, TESTS);
  assertFailed(report.test("test_runner"), "nondeterministic");
  assert.equal(project.read("steady"), "\n\n\n");
  assert.equal(report.tests.length, Object.keys(TESTS).length + 1);
});
