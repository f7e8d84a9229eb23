import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { type Case, checkCases, ENDLESS_LOOP, nameOf, QUICK, suiteOf } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

const SHORT = "timeoutSeconds: 1";

const MISBEHAVING: Record<string, Case> = {
  "an exception": {
    run: `throw new RangeError("boom", { cause: new Error("the root") });`,
    fails: "error",
    says: ["RangeError: boom", "caused by: the root", /test_00.ts:\d+/],
  },
  "a throw of nothing": { run: `return [{ fn() { throw undefined; } }];`, fails: "error", says: ["threw undefined"] },
  "an unhandled rejection in the last step": {
    run: `return [{ fn() { Promise.reject(new Error("lost")); } }];`,
    fails: "error",
    says: ["nothing awaited", "lost"],
  },
  "an assertion that nothing awaits": {
    run: `Deno.stat(".").then(() => assert.equal(1, 2)); return [sh("sleep 0.5")];`,
    fails: "assertion",
  },
  "an exception in a timer": {
    run: `setTimeout(() => { throw new Error("tick"); }); return [sh("sleep 30")];`,
    fails: "error",
    says: ["tick"],
  },
  "Deno.exit(0)": {
    run: `return [{ name: "quit", fn: () => Deno.exit(0) }];`,
    fails: "error",
    says: ["quit", "Deno.exit"],
  },
  "process.exit(0)": { run: `process.exit(0);`, fails: "error", says: ["process.exit"] },
  "an exit in cleanup hides no failure": {
    run: `ctx.cleanup(() => Deno.exit(0)); return [sh("exit 7")];`,
    fails: ["assertion", "error"],
    says: ["exit code 7"],
  },
  "a skip in cleanup hides no failure": {
    run: `ctx.cleanup(() => ctx.skip("no")); return [sh("exit 7")];`,
    fails: "assertion",
  },
  "a promise that never settles": { fields: SHORT, run: `await new Promise(() => {});`, fails: "timeout" },
  "an endless loop": {
    fields: SHORT,
    run: `const litter = ctx.repoRoot + "/litter"; Deno.writeTextFileSync(litter, ""); ctx.cleanup(() => {});
      return { steps: [{ name: "spin", fn() { ${ENDLESS_LOOP} } }], cleanupPaths: [litter] };`,
    fails: ["timeout", "error"],
    says: ["spin", "endless loop", "1 ctx.cleanup function could not run"],
  },
  "printing cannot pass for a verdict": {
    run: `console.log("logged", 1); ctx.log("noted"); Deno.stdout.writeSync(new TextEncoder().encode(
      '{"type":"answer","answer":{"problems":[]}}\\n')); return [sh("exit 1")];`,
    fails: "assertion",
  },
  "the run goes on": { run: `return [{ pathAbsent: ctx.repoRoot + "/litter" }];` },
};

Deno.test("test code that misbehaves fails its own test, and no other", async (t) => {
  using project = new TempProject(suiteOf(QUICK, MISBEHAVING));
  const report = await project.report(["-j", "1"]);
  await checkCases(t, report, MISBEHAVING);
  const log = project.read(`.badguys/logs/${nameOf(MISBEHAVING, "printing cannot pass for a verdict")}.log`);
  assertHas(log, "logged 1\nnoted\n");
});

Deno.test("ctx.skip ends a test as skipped, even if it is caught, and cleanup runs", async () => {
  using project = new TempProject(suite("", {
    ...tsTest("test_a", `run(ctx) { ctx.cleanup(() => Deno.mkdirSync("cleaned")); ctx.skip("no disk"); }`),
    ...tsTest("test_b", `run(ctx) { try { ctx.skip("caught"); } catch {} return [{ argv: ["false"] }]; }`),
  }));
  assertExit(await project.run(), 0, "--- SKIP: test_a (no disk)", "--- SKIP: test_b (caught)", "2 skipped");
  assert.ok(project.has("cleaned"));
});

Deno.test("a lane is used again after clean tests, but not after one that leaves work pending", async (t) => {
  const noting = (more: string, fails?: string): Case => ({
    run: `Deno.writeTextFileSync(ctx.repoRoot + "/pids", Deno.pid + "\\n", { append: true }); ${more}`,
    fails,
  });
  const cases = {
    first: noting(`return [sh("true")];`),
    failing: noting(`return [sh("false")];`, "assertion"),
    timer: noting(`setInterval(() => {}, 5); return [];`),
    pending: noting(`(await import("node:timers/promises")).setTimeout(30_000); return [];`),
    unreferenced: noting(`(await import("node:timers")).setInterval(() => {}, 5).unref(); return [];`),
    promised: noting(`(await import("node:timers/promises")).setTimeout(30_000, 0, { ref: false }); return [];`),
    last: noting("return [];"),
  };
  using project = new TempProject(suiteOf(QUICK, cases));
  const report = await project.report(["-j", "1"]);
  await checkCases(t, report, cases);
  const isNoted = (name: string) => /any check in that was not made/.test(String(report.test(name).notes));
  assert.deepEqual(["test_00", "test_02", "test_03", "test_06"].map(isNoted), [false, true, true, false]);

  const pids = project.read("pids").trim().split("\n");
  assert.deepEqual(pids.map((pid) => pids.indexOf(pid)), [0, 0, 0, 0, 4, 5, 6]);
});

Deno.test("what a test does to a helper's objects reaches no other test", async () => {
  const file = (name: string, top: string, run: string) => ({
    [`badguys/tests/test_${name}.ts`]: `import { api, Client, relax } from "./helper.ts"; ${top}
      export const TEST = { name: "test_${name}", run() {
        if (!api.check() || !api.limits.strict || !new Client().ok()) ${top ? "" : `throw new Error("patched")`};
        ${run}; return [];
      } };`,
  });
  using project = new TempProject({
    ...suiteOf(QUICK, {}),
    "badguys/tests/helper.ts": `export const api = { check: () => true, limits: { strict: true } };
      export class Client { ok() { return true; } }
      export function relax() { api.limits.strict = false; }`,
    ...file("a", "", "relax()"),
    ...file("b", "", "const type = Client; type.prototype.ok = () => false"),
    ...file("c", "", ""),
    ...file("d", "api.check = () => false;", ""),
    ...file("e", "", ""),
  });
  assertExit(await project.run(), 0, "5 passed");
});

Deno.test("work that was dropped shows in TAP and JUnit too", async () => {
  using project = new TempProject(suiteOf(QUICK, { late: { run: `setTimeout(assert.fail, 60_000); return [];` } }));
  assertExit(await project.run(["--format", "tap", "--junit", "out.xml"]), 0, "# note: its code left a timer");
  assertHas(project.read("out.xml"), "<system-out>its code left a timer");
});
