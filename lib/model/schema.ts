import { isTable } from "../base/data.ts";
import * as z from "../deps/zod.ts";
import { testFenceSchema } from "../fence/schema.ts";
import {
  complaint,
  type Dialect,
  envName,
  type Fields,
  fieldsOf,
  label,
  seconds,
  table,
  tableOf,
  TOML,
  TYPESCRIPT,
  word,
} from "../input/schema.ts";
import { probeSchema, rulesSchema } from "../safety/schema.ts";
import { comparisonShape } from "./comparison_schema.ts";
import { type Setup, SETUP_LISTS, SHARED_FIELDS } from "./scene_types.ts";
import type { Step } from "./step_types.ts";
import { functionSchema } from "./syntax/fields.ts";
import { sceneFields, serversSchema } from "./syntax/scene.ts";
import { checkSequence } from "./syntax/sequence.ts";
import { stepSchema } from "./syntax/steps.ts";
import type { Plan, Test, TestMeta } from "./types.ts";

/** Whether a reason was surely meant as the boolean. */
export function readsAsFalse(reason: unknown): boolean {
  return typeof reason === "string" && reason.toLowerCase() === "false";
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
    fence: testFenceSchema(dialect).optional(),
    cases: z.record(label, z.record(z.string(), z.unknown()))
      .refine(
        (cases) => Object.keys(cases).length > 0,
        complaint("is empty, so the test would never run", "add a case"),
      )
      .optional(),
    casesFrom: word.optional(),
    fixture: word.optional(),
    ...sceneFields(dialect),
    servers: serversSchema(dialect),
    requiresOs: z.array(z.enum(["linux", "macos", "darwin", "freebsd", "windows"])).min(1).optional(),
    xfail: word.refine(
      (reason) => !readsAsFalse(reason),
      complaint(`is a reason, so "false" would excuse a failure`, "remove it, or name the bug"),
    ).optional(),
    unprivileged: flag,
    targets: z.union([z.literal("all"), z.array(label).min(1)]).optional(),
    requires: z.array(word).optional(),
    ...comparisonShape(dialect),
  });
}

/** With `followsSetup`, a step may end a background command that a set-up file has started. */
function planShape(dialect: Dialect, followsSetup = false): Fields<Plan> {
  return fieldsOf<Plan>()({
    steps: z.array(stepSchema(dialect), {
      error: ({ input }) =>
        dialect === TOML && (input === undefined || isTable(input))
          ? complaint(input ? "is one table, not a list" : "is missing", "start each step with a line [[steps]]")
          : undefined,
    }).superRefine(checkSequence(followsSetup), { when: ({ issues }) => issues.length === 0 }),
    cleanupPaths: z.array(word).optional(),
    agentProbes: z.array(probeSchema(dialect)).optional(),
    ...sceneFields(dialect),
  });
}

/** A TOML test: what TypeScript says in `TEST` and in its plan, in one table. */
export type TomlTest = TestMeta & Plan & { name?: string };

const tomlShapes = new Map<boolean, Fields<TomlTest>>();

function tomlShape(followsSetup = false): Fields<TomlTest> {
  return tomlShapes.getOrInsertComputed(followsSetup, () => ({
    name: word.optional(),
    ...metaShape(TOML),
    ...planShape(TOML, followsSetup),
  }));
}

/** The keys at the top of a TOML test. */
export function tomlTestKeys(): string[] {
  return Object.keys(tomlShape()).map(TOML.key);
}

/** The schema of a TOML test. */
export function tomlTestSchema(followsSetup = false): z.ZodType<TomlTest, unknown> {
  return tableOf<TomlTest>()(TOML, tomlShape(followsSetup));
}

/** The schema of a `TEST` export. */
export function testExportSchema(): z.ZodType<Test, unknown> {
  const shape = { name: word, run: functionSchema<Test["run"]>(), ...metaShape(TYPESCRIPT) };
  return tableOf<Test>()(TYPESCRIPT, shape);
}

/** The schema of what `run` returns. */
export function planSchema(followsSetup = false): z.ZodType<Plan, unknown> {
  return tableOf<Plan>()(TYPESCRIPT, planShape(TYPESCRIPT, followsSetup));
}

/** The schema of a list of steps in a set-up file. Many tests share them, so they take no snapshots and no faults. */
export function setupStepsSchema(dialect: Dialect): z.ZodType<Step[], unknown> {
  return z.array(stepSchema(dialect, true)).superRefine(checkSequence(true), {
    when: ({ issues }) => issues.length === 0,
  });
}

/** The schema of a `_setup.toml`, or of a `SETUP` export. */
export function setupSchema(dialect: Dialect): z.ZodType<Setup, unknown> {
  const { cleanupPaths, agentProbes } = planShape(dialect);
  const fields = Object.entries(metaShape(dialect));
  const shared = fields.filter(([name]) => (SHARED_FIELDS as readonly string[]).includes(name));

  const steps = setupStepsSchema(dialect);
  const makesSteps = z.instanceof(Function);
  const list = (dialect === TOML ? steps : z.union([steps, makesSteps])).optional();
  const lists = SETUP_LISTS.map((name) => [name, list]);

  const fixForMisplaced = (key: string): string | undefined => {
    if (key === "steps") return "a set-up file has the lists once, before and after";
    return fields.some(([name]) => dialect.key(name) === key) ? `set ${key} in each test that needs it` : undefined;
  };
  const shape = { ...Object.fromEntries([...shared, ...lists]), cleanupPaths, agentProbes };
  return table(dialect, shape, fixForMisplaced) as z.ZodType<Setup, unknown>;
}
