import assert from "node:assert/strict";
import { type Case, checkCases, QUICK, suiteOf } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const MB = 1024 * 1024;
/** The needle lies across a megabyte's edge, where one window of the search ends and the next begins. */
const FLOOD = `"yes | head -c ${17 * MB - 3}; printf needle; yes | head -c ${17 * MB}"`;

const LARGE: Record<string, Case> = {
  "a substring is found in the middle": {
    run: `return [sh(${FLOOD}, { stdout: { contains: "needle", notContains: "thread" } })];`,
  },
  "and so is one that must not be there": {
    run: `return [sh("(" + ${FLOOD} + ") > f"), { file: "f", content: { notContains: "needle" } }];`,
    fails: "assertion",
    says: [`contains "needle"`],
  },
  "a pattern fails clearly above 32 MB": {
    run: `return [sh(${FLOOD}, { stdout: /needle/ })];`,
    fails: "error",
    says: ["up to 32 MB", "check it with contains"],
  },
};

Deno.test("large output", async (t) => {
  using project = new TempProject(suiteOf(QUICK, LARGE));
  const report = await project.report();
  await checkCases(t, report, LARGE);
  assert.ok(report.stdout.length < 10_000, "the report holds only the end of the output");
});

const OVER_THE_CAP = ["cap of 1 MB", "suite.max_output_mb"];
const capped = (run: string): Case => ({ run, fails: "error", says: OVER_THE_CAP });

/** Each of these uses up its lane. */
const CODE: Record<string, Case> = {
  "ctx.runner": capped(`await ctx.runner.run(["yes"]); return [];`),
  "a cleanup function": capped(`ctx.cleanup(() => ctx.runner.run(["yes"])); return [];`),
  "console.log": capped(`for (let i = 0; i < 3000; i++) console.log("x".repeat(1000)); return [];`),
};

const COMMANDS: Table = {
  a_command: [`[[steps]]\nargv = ["yes"]\nexpect_signal = "SIGTERM"`, "error", ...OVER_THE_CAP],
  several_commands_together: [sh("yes | head -c 400000 >&2").repeat(3), "error", ...OVER_THE_CAP],
  the_next_test_starts_afresh: [sh("yes | head -c 900000")],
};

Deno.test("output past the cap ends the test, and does not reach the disk", async (t) => {
  const config = `${QUICK}max_output_mb = 1`;
  using project = new TempProject({ ...suiteOf(config, CODE), ...suite(config, filesOf(COMMANDS)) });
  const report = await project.report();
  await checkCases(t, report, CODE);
  await checkVerdicts(t, report, COMMANDS);
  for (const { name } of report.tests) {
    assert.ok(Deno.statSync(project.path(`.badguys/logs/${name}.log`)).size < 1.1 * MB, name);
  }
});
