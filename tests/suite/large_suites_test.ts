// Suites with more TypeScript tests than one batch of imports holds.
import assert from "node:assert/strict";
import { BATCH_SIZE } from "../../lib/pool/module_loader.ts";
import { assertExit, assertFailed } from "../support/assertions.ts";
import { type Report, suite, TempProject, tsTest } from "../support/project.ts";

/** Three batches, the last of three files. */
const TESTS = 2 * BATCH_SIZE + 3;
/** The fewest that make a second batch with more than one file. */
const TWO_BATCHES = BATCH_SIZE + 2;
const CONFIG = `safety = { prohibit = ["rocket"], leak_grace_seconds = 0.2 }\nsuite.workdir = "scratch"\n`;
const SWALLOWED_ROCKET = `new Deno.Command("sh", { args: ["-c", "rocket; true"] }).outputSync();`;
/** It uses up each lane that loads it, also ahead of an earlier test. So it is cheapest near the start. */
const PENDING_WORK = `(await import("node:timers")).setInterval(() => {}, 1000);`;

function nameAt(index: number): string {
  return `test_${String(index).padStart(3, "0")}`;
}

/**
 * Each test leaves a file in `ran/`. The odd ones get a top level, or a last step. The others are JavaScript, which
 * spares compiling them.
 */
function largeSuite(odd: Record<number, { top?: string; step?: string }>, length = TESTS): TempProject {
  const tests = Array.from({ length }, (_, index) => {
    const { top = "", step = "" } = odd[index] ?? {};
    const note = `{ write: ctx.repoRoot + "/ran/${nameAt(index)}", content: "" }`;
    const test = tsTest(nameAt(index), `run: (ctx) => [{ pathAbsent: "left" }, ${note}, ${step}]`, top);
    return index in odd ? test : { [`${nameAt(index)}.js`]: Object.values(test)[0] };
  });
  return new TempProject(suite(CONFIG, Object.assign({}, ...tests)));
}

/** Top-level code that runs only when the file is loaded for the nth time, also if two lanes load it at once. */
function onLoad(nth: 1 | 2, code: string): string {
  return `const isFirstTo = (load) => {
      try { return Deno.mkdirSync(new URL("../../load" + load + import.meta.url.split("/").at(-1), import.meta.url)), true; } catch { return false; }
    };
    if ([1, 2].find(isFirstTo) === ${nth}) { ${code} }`;
}

/** Pending work ends the lane that discovered the first batch, so another must load it ahead of its tests. */
function misbehavingAhead(code: string): TempProject {
  return largeSuite({ 0: { top: onLoad(1, PENDING_WORK) }, 2: { top: onLoad(2, code) } }, TWO_BATCHES);
}

function failuresOf({ tests }: Report): string[] {
  return tests.filter(({ status }) => status !== "passed").map(({ name }) => name);
}

for (const jobs of ["1", "2"]) {
  Deno.test(`in a large suite at --jobs ${jobs}, each test runs, and only the faulty ones fail`, async () => {
    using project = largeSuite({
      1: { top: PENDING_WORK },
      3: { step: `{ argv: ["false"] }` },
      20: { step: `{ write: "left", content: "" }, { fn: () => Deno.exit(0) }` },
      49: { top: SWALLOWED_ROCKET },
      50: { step: `{ argv: ["sh", "-c", "rocket; true"] }` },
      70: { top: `new Deno.Command("sleep", { args: ["30"], stdout: "null", stderr: "null" }).spawn().unref();` },
      101: { top: `Promise.reject(new Error("lost"));` },
    });
    const report = await project.report(["-j", jobs]);
    assertExit(report, 1);
    assert.deepEqual(failuresOf(report), [3, 20, 49, 50, 70, 101].map(nameAt));
    assertFailed(report.test(nameAt(3)), "assertion");
    assertFailed(report.test(nameAt(20)), "error", "Deno.exit");
    assertFailed(report.test(nameAt(49)), "prohibited", "the top level of its file");
    assertFailed(report.test(nameAt(50)), "prohibited");
    assertFailed(report.test(nameAt(70)), "leak", "the top level of its file");
    assertFailed(report.test(nameAt(101)), "error", "lost");
    assert.equal(report.tests.length, TESTS);
    // Those whose top level is at fault are not run.
    assert.equal([...Deno.readDirSync(project.path("ran"))].length, TESTS - 3);
  });

  Deno.test(`in a large suite at --jobs ${jobs}, files that do not load are named, and no others`, async () => {
    using project = largeSuite({
      7: { top: "const = ;" },
      60: { top: `throw new Error("at the top");` },
      61: { top: `import "./gone.ts";` },
      102: { top: "Deno.exit(0);" },
    });
    const ran = await project.run(["-j", jobs]);
    assertExit(ran, 1, "4 errors in the test files; nothing was run", "at the top", "gone.ts", "Deno.exit");
    assert.deepEqual([...new Set(ran.output.match(/test_\d+/g))], [7, 60, 61, 102].map(nameAt));
    assert.ok(!project.has("ran"));
  });

  Deno.test(`in a large suite at --jobs ${jobs}, a top level that misbehaves only once fails the run`, async () => {
    using first = largeSuite({ [BATCH_SIZE + 1]: { top: onLoad(1, SWALLOWED_ROCKET) } }, TWO_BATCHES);
    assertExit(await first.run(["-j", jobs]), 1, "when first loaded", `rule "rocket"`);
    using second = misbehavingAhead(SWALLOWED_ROCKET);
    const report = await second.report(["-j", jobs]);
    assertExit(report, 1);
    assert.equal(failuresOf(report).length, 1, report.stdout);
    assertFailed(report.test(failuresOf(report)[0]), "prohibited", "or of one loaded with it");
  });
}

Deno.test("a top level that commits is noticed, in discovery and when it is loaded ahead of its test", async () => {
  const commit = `new Deno.Command("git", { args: ["commit", "--allow-empty", "-m", "x"], cwd: import.meta.dirname })
    .outputSync();`;
  using first = largeSuite({ 2: { top: onLoad(1, commit) } }, TWO_BATCHES);
  await first.commitAll();
  assertExit(await first.run(["-j", "1"]), 1, "HEAD moved while the test files were loaded");

  using second = misbehavingAhead(commit);
  await second.commitAll();
  assertExit(await second.run(["-j", "1"]), 1, "HEAD moved during");
});
