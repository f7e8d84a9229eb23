import { assertExit, assertFailed, assertPassed, eventually } from "./assertions.ts";
import { type Report, type Started, suite, type TempProject, tsTest } from "./project.ts";

/**
 * A config whose tests work in scratch, and wait little. It has one lane, since each costs as much to start as the CLI.
 * More keys of `[suite]` may follow it.
 */
export const QUICK = `safety.leak_grace_seconds = 0.2
[suite]
workdir = "scratch"
kill_grace_seconds = 0.2
jobs = 1
`;

export const PASSING = `[[steps]]\nargv = ["true"]\n`;
export const FAILING = `[[steps]]\nargv = ["false"]\n`;

/** A TOML test of one shell script. Keys of the step may follow it. */
export function script(text: string): string {
  return `[[steps]]\nargv = ["sh", "-c", '''${text} ''']\n`;
}

/** A test that leaves a file in the repo, to show that it ran. */
export function marking(name: string): string {
  return `[[steps]]\nwrite = "{{repo_root}}/${name}"\ncontent = ""\n`;
}

/** A test that makes the file `holding`, and then runs until the file `release` is there, for a minute at most. */
export const HOLDING = script(
  `cd "{{repo_root}}"; echo waiting; : > holding; i=0
  until [ -e release ] || [ $i -gt 600 ]; do sleep 0.1; i=$((i + 1)); done`,
);

/** Runs `action` while a run is inside that test. */
export async function whileHolding(
  project: TempProject,
  action: (run: Started) => unknown,
  args: string[] = [],
): Promise<Awaited<Started["finished"]>> {
  const run = project.start(args);
  try {
    await eventually("the test runs", () => project.has("holding"));
    await action(run);
  } finally {
    project.write({ release: "" });
    await run.finished;
  }
  return run.finished;
}

/** Test code that never gives its lane's main thread back, and leaves the CPU to others meanwhile. */
export const ENDLESS_LOOP = "for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);";

/** A TypeScript test, and how it must end: it passes unless it has `fails`. */
export interface Case {
  /** The body of its async `run(ctx)`, which has `assert` and `sh(script, moreKeys)`. */
  run: string;
  /** More fields of its TEST. */
  fields?: string;
  fails?: string | string[];
  says?: (string | RegExp)[];
}

const PRELUDE = `import assert from "node:assert/strict";
const sh = (script, more) => ({ argv: ["sh", "-c", script], ...more });`;

/** The name of a case's test. Cases run in the order in which they are written. */
export function nameOf(cases: Record<string, Case>, title: string): string {
  return `test_${String(Object.keys(cases).indexOf(title)).padStart(2, "0")}`;
}

/** The files of a suite with a test for each case. */
export function suiteOf(config: string, cases: Record<string, Case>): ReturnType<typeof suite> {
  const tests = Object.entries(cases).map(([title, { run, fields = "" }]) =>
    tsTest(nameOf(cases, title), `async run(ctx) { ${run} }, ${fields}`, PRELUDE)
  );
  return suite(config, Object.assign({}, ...tests));
}

/** Checks how each case ended, as a step of its own. */
export async function checkCases(t: Deno.TestContext, report: Report, cases: Record<string, Case>): Promise<void> {
  for (const [title, { fails, says = [] }] of Object.entries(cases)) {
    await t.step(title, () => {
      const test = report.test(nameOf(cases, title));
      if (fails) assertFailed(test, fails, ...says);
      else assertPassed(test);
    });
  }
  assertExit(report, Object.values(cases).some(({ fails }) => fails) ? 1 : 0);
}
