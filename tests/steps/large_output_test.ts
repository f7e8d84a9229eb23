import assert from "node:assert/strict";
import { type Case, checkCases, nameOf, QUICK, suiteOf } from "../support/cases.ts";
import { TempProject } from "../support/project.ts";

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

const capped = (run: string): Case => ({ run, fails: "error", says: ["cap of 1 MB", "suite.max_output_mb"] });

const ENDLESS: Record<string, Case> = {
  "a command": capped(`return [{ argv: ["yes"], expectSignal: "SIGTERM" }];`),
  "several commands together": capped(`return [1, 2, 3].map(() => sh("yes | head -c 400000 >&2"));`),
  "ctx.runner": capped(`await ctx.runner.run(["yes"]); return [];`),
  "a cleanup function": capped(`ctx.cleanup(() => ctx.runner.run(["yes"])); return [];`),
  "console.log": capped(`for (let i = 0; i < 3000; i++) console.log("x".repeat(1000)); return [];`),
  "the next test starts afresh": { run: `return [sh("yes | head -c 900000")];` },
};

Deno.test("output past the cap ends the test, and does not reach the disk", async (t) => {
  using project = new TempProject(suiteOf(`${QUICK}max_output_mb = 1`, ENDLESS));
  await checkCases(t, await project.report(), ENDLESS);
  for (const title of Object.keys(ENDLESS)) {
    assert.ok(Deno.statSync(project.path(`.badguys/logs/${nameOf(ENDLESS, title)}.log`)).size < 1.1 * MB, title);
  }
});
