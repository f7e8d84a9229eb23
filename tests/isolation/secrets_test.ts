import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { type Case, QUICK, suiteOf } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { sh } from "../support/tables.ts";

// Long, so that reports must cut it; and of one short motif, so that any piece of it shows.
const env = { LONG: `<${"s3cr3t".repeat(500)}>`, SHORT: `s3cr3t "it's" s3cr3t`, LINES: "one s3cr3t\ntwo s3cr3t" };
const CONFIG = `env.pass = ["LONG", "SHORT"]\n${QUICK}`;

const CASES: Record<string, Case> = {
  "output": { run: `return [sh('echo "$SHORT"; echo "$LONG" >&2', { stdout: { equals: "other" } })];` },
  "split between chunks": { run: `return [sh('echo "$LONG" | (dd bs=50 count=1; sleep 0.1; cat)')];` },
  "cut at both ends": { run: `return [sh('echo "$LONG needle $LONG"', { stdout: { notContains: "needle" } })];` },
  "cut by the tail": { run: `return [sh('echo "$LONG"', { stdout: "other" })];` },
  "an argument": {
    run: `const { LONG, SHORT } = Deno.env.toObject(); return [{ argv: ["false", SHORT, LONG, LONG] }];`,
  },
  "several lines": { fields: `hostEnv: ["LINES"]`, run: `return [sh('echo "$LINES"', { stdout: { equals: "x" } })];` },
  "printed and thrown": { run: `console.log(Deno.env.get("SHORT")); throw new Error(Deno.env.get("LONG").repeat(2));` },
  "a reason to skip": { run: `ctx.skip(Deno.env.get("SHORT"));` },
  "raw output": { run: `Deno.stdout.writeSync(new TextEncoder().encode(Deno.env.get("SHORT"))); Deno.exit(1);` },
};

function everyLog(project: TempProject): string {
  return [".badguys", ".badguys/logs"].flatMap((folder) =>
    [...Deno.readDirSync(project.path(folder))].filter(({ isFile }) => isFile)
      .map(({ name }) => project.read(`${folder}/${name}`))
  ).join("\n");
}

function assertHidden(text: string): void {
  assert.deepEqual(text.split("\n").filter((line) => line.includes("s3cr3t")).map((line) => line.slice(0, 120)), []);
  assertHas(text, "${SHORT}");
}

Deno.test("values of host variables reach neither the logs nor the console, whole or in part", async () => {
  using project = new TempProject(suiteOf(CONFIG, CASES));
  const ran = await project.run(["-d", "--log-verbosity", "debug"], { env });
  assertExit(ran, 1, "1 passed, 7 failed, 1 skipped");
  assertHidden(ran.output);
  assertHidden(everyLog(project));
});

Deno.test("nor does an error of discovery show them", async () => {
  using project = new TempProject(suite(CONFIG, tsTest("test_a", "", `throw new Error(Deno.env.get("SHORT"));`)));
  assertExit(await project.run([], { env }), 1, "cannot be loaded");
  assertHidden(everyLog(project));
});

Deno.test("a snapshot that the first release stored with ${NAME} still matches, on any machine", async () => {
  const users = { WHO: "root", ELSE: "j.doe-42" };
  const files = Object.keys(users).flatMap((name) => [
    [`test_${name}.toml`, sh(`echo "$${name} has $TOKEN in $PWD"; echo "$LINES"`, "stdout.snapshot = true")],
    [`test_${name}.step1.stdout.snap`, `\${${name}} has \${TOKEN} in <scratch>\n\${LINES}\n`],
  ]);
  using project = new TempProject(
    suite(`env.pass = ["WHO", "ELSE", "TOKEN", "LINES"]\n${QUICK}`, Object.fromEntries(files)),
  );
  assertExit(await project.run([], { env: { ...users, TOKEN: "hunter", LINES: env.LINES } }), 0, "2 passed");
});
