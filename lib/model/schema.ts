import { isTable } from "../base/data.ts";
import * as z from "../deps/zod.ts";
import {
  complaint,
  type Dialect,
  envName,
  type Fields,
  fieldsOf,
  label,
  seconds,
  tableOf,
  TOML,
  TYPESCRIPT,
  word,
} from "../input/schema.ts";
import { probeSchema, rulesSchema } from "../safety/schema.ts";
import { comparisonShape } from "./comparison_schema.ts";
import type { Step } from "./step_types.ts";
import { exitCode, functionSchema } from "./syntax/fields.ts";
import { stepSchema } from "./syntax/steps.ts";
import type { Plan, Stub, Test, TestMeta } from "./types.ts";

function stubsSchema(dialect: Dialect): z.ZodType<Plan["stubs"], unknown> {
  const program = z.string().regex(
    /^\w[\w.+-]*$/,
    complaint("is not a program's name", "write the name without a path"),
  );
  const stub = tableOf<Stub>()(dialect, {
    rc: exitCode.optional(),
    stdout: z.string().optional(),
    stderr: z.string().optional(),
  });
  return z.record(program, stub).optional();
}

function metaShape(dialect: Dialect): Fields<TestMeta> {
  const flag = z.boolean().optional();
  return fieldsOf<TestMeta>()({
    description: z.string().optional(),
    makesCommit: flag,
    isGuard: flag,
    exclusive: flag,
    workdir: z.enum(["repo", "scratch"]).optional(),
    timeoutSeconds: seconds.optional(),
    tags: z.array(label).optional(),
    skip: z.union([z.boolean(), word]).optional(),
    hostEnv: z.array(envName).optional(),
    requiresEnv: z.record(envName, word).optional(),
    requiresCommands: z.array(word).optional(),
    expectedDaemons: rulesSchema.optional(),
    cases: z.record(label, z.record(z.string(), z.unknown()))
      .refine(
        (cases) => Object.keys(cases).length > 0,
        complaint("is empty, so the test would never run", "add a case"),
      )
      .optional(),
    casesFrom: word.optional(),
    fixture: word.optional(),
    stubs: stubsSchema(dialect),
    targets: z.union([z.literal("all"), z.array(label).min(1)]).optional(),
    requires: z.array(word).optional(),
    ...comparisonShape(dialect),
  });
}

function checkSteps(steps: readonly Step[], context: z.RefinementCtx): void {
  const running = new Set<string>();
  let swept = 0;
  steps.forEach((step, index) => {
    const refuse = (what: string, fix: string): void =>
      context.addIssue({ code: "custom", path: [index], message: complaint(what, fix) });
    if ("stop" in step && !running.delete(step.stop)) {
      refuse(`nothing runs in the background as "${step.stop}"`, "use the background id of an earlier step, once");
    }
    if (!("argv" in step)) return;
    if (step.faults && ++swept > 1) refuse("only one step of a test can have faults", "move it to a test of its own");
    if (step.background === undefined) return;
    if (running.has(step.background)) refuse(`"${step.background}" is still running`, "give this one another id");
    running.add(step.background);
  });
}

function planShape(dialect: Dialect): Fields<Plan> {
  return fieldsOf<Plan>()({
    steps: z.array(stepSchema(dialect), {
      error: ({ input }) =>
        dialect === TOML && (input === undefined || isTable(input))
          ? complaint(input ? "is one table, not a list" : "is missing", "start each step with a line [[steps]]")
          : undefined,
    }).superRefine(checkSteps, { when: ({ issues }) => issues.length === 0 }),
    cleanupPaths: z.array(word).optional(),
    agentProbes: z.array(probeSchema(dialect)).optional(),
    stubs: stubsSchema(dialect),
  });
}

/** A TOML test: what TypeScript says in `TEST` and in its plan, in one table. */
export type TomlTest = TestMeta & Plan & { name?: string };

function tomlShape(): Fields<TomlTest> {
  return { name: word.optional(), ...metaShape(TOML), ...planShape(TOML) };
}

/** The keys at the top of a TOML test. */
export function tomlTestKeys(): string[] {
  return Object.keys(tomlShape()).map(TOML.key);
}

/** The schema of a TOML test. */
export function tomlTestSchema(): z.ZodType<TomlTest, unknown> {
  return tableOf<TomlTest>()(TOML, tomlShape());
}

/** The schema of a `TEST` export. */
export function testExportSchema(): z.ZodType<Test, unknown> {
  const shape = { name: word, run: functionSchema<Test["run"]>(), ...metaShape(TYPESCRIPT) };
  return tableOf<Test>()(TYPESCRIPT, shape);
}

/** The schema of what `run` returns. */
export function planSchema(): z.ZodType<Plan, unknown> {
  return tableOf<Plan>()(TYPESCRIPT, planShape(TYPESCRIPT));
}
