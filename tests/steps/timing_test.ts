// SELFTEST_ROUNDS=200 runs each case that often, in one start of the CLI.
import { type Case, checkCases, suiteOf } from "../support/cases.ts";
import { TempProject } from "../support/project.ts";

const ROUNDS = Number(Deno.env.get("SELFTEST_ROUNDS") ?? 1);
const CONFIG = `safety.leak_grace_seconds = 0.5
[suite]
workdir = "scratch"
jobs = ${ROUNDS > 1 ? 8 : 1}
`;

/** Answers one request, then works for a while, as an interpreter does on its way out, and fails. */
const SERVER =
  `sh("mkfifo ask answer; echo up; read line < ask; : > answer; i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done; exit 3",
  { background: "server", ready: "up" }), sh("echo > ask; cat answer")`;

/** Leaves a writer behind, which prints only once `RELEASE` has run. */
const LINGERING = `"mkfifo go done; (read line < go; echo ERROR >&2; : > done) & echo started"`;
const RELEASE = `sh("echo > go; cat done")`;

const TIMING: Record<string, Case> = {
  "a server that crashes on the last request": {
    run: `return [${SERVER}];`,
    fails: "assertion",
    says: ["exit code 3"],
  },
  "also before a stop": { run: `return [${SERVER}, { stop: "server" }];`, fails: "assertion", says: ["code 3"] },
  "an idle server is just ended": { run: `return [{ argv: ["sleep", "60"], background: "idle" }];` },
  "an exit while test code blocks": {
    run: `return [sh("mkfifo go; echo up; read line < go; exit 3", { background: "server", ready: "up" }),
      { fn() { new Deno.Command("sh", { args: ["-c", "echo > go"] }).outputSync(); } }];`,
    fails: "assertion",
  },
  "late output is checked": {
    run: `return [sh(${LINGERING}, { stderr: { notContains: "ERROR" } }), ${RELEASE}];`,
    fails: "assertion",
    says: ["after it had ended", "ERROR"],
  },
  "a check that nothing awaited": {
    run: `["f"].forEach(async (file) => {
        for (let i = 0; i < 20; i++) await Deno.writeTextFile(file, "x");
        await new Promise((resolve) => setTimeout(resolve, 100));
        assert.fail("too late");
      });
      return [];`,
    fails: "assertion",
    says: ["too late"],
  },
  "a stub is never passed over": {
    run: `const steps = Array.from({ length: 3 }, () => sh("mkdir -p x & exec uname", { stdout: { equals: "stub" } }));
      return { stubs: { uname: { stdout: "stub" } }, steps };`,
  },
};

const OTHERS: Record<string, Case> = {
  "late output that breaks no check": { run: `return [sh(${LINGERING}, { stdout: "started" }), ${RELEASE}];` },
  "late output that test code has missed": {
    run: `assert.equal((await ctx.runner.run(["sh", "-c", ${LINGERING}])).stderr, ""); return [${RELEASE}];`,
    fails: "assertion",
    says: ["more stderr came"],
  },
  "a search of PATH that goes on past a stub": {
    run: `const skip = 'exec -a uname "$(PATH=/usr/bin:/bin command -v uname)"';
      if (ctx.guardMode !== "kernel") throw new Error("in place of its stub");
      return { stubs: { uname: {} }, steps: [{ argv: ["bash", "-c", skip], expectRc: [0, 126] }] };`,
    fails: "error",
    says: ["in place of its stub"],
  },
  "a distant timer is cancelled": { run: `setTimeout(assert.fail, 60_000); setInterval(() => {}, 10); return [];` },
  "an exit code": { run: `Deno.exitCode = 1; return [];`, fails: "error", says: ["exit code to 1"] },
  "a test within the test": { run: `Deno.test("inner", assert.fail); return [];`, fails: "error", says: ["Deno.test"] },
};

Deno.test("a verdict waits for all that the test set going", async (t) => {
  const rounds = Array.from(
    { length: ROUNDS },
    (_, round) => Object.entries(TIMING).map(([title, one]) => [`${title} (${round + 1})`, one]),
  );
  const cases = { ...Object.fromEntries(rounds.flat()), ...OTHERS };
  using project = new TempProject(suiteOf(CONFIG, cases));
  await checkCases(t, await project.report(), cases);
});
