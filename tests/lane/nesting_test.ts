import assert from "node:assert/strict";
import { type Case, checkCases, marking, QUICK, suiteOf } from "../support/cases.ts";
import { CLI, suite, TempProject } from "../support/project.ts";

Deno.test("badguys refuses to start inside a test, whatever lock it would use", async (t) => {
  using inner = new TempProject(suite("", { "test_inner.toml": marking("ran") }));
  const refused = (prefix: string, cwd: string): Case => ({
    run: `const argv = [...${prefix}, ...${JSON.stringify(CLI)}];
      return [{ argv, cwd: ${cwd}, expectRc: 1, stderr: { contains: ["from inside a test", "fix:"] } }];`,
  });
  const cases = {
    "in the same project": refused("[]", "ctx.repoRoot"),
    "in another project": refused("[]", JSON.stringify(inner.root)),
    "with its environment cleared": refused(
      `["env", "-i", "DENO_DIR=" + Deno.env.get("DENO_DIR")]`,
      JSON.stringify(inner.root),
    ),
  };
  using project = new TempProject(suiteOf(QUICK, cases));
  await checkCases(t, await project.report(), cases);
  assert.ok(!inner.has("ran") && !inner.has(".badguys"));
});
