import * as z from "../deps/zod.ts";
import {
  argument,
  argv,
  complaint,
  type Dialect,
  envName,
  json,
  seconds,
  tableOf,
  TYPESCRIPT,
  word,
} from "../input/schema.ts";
import type { RunOptions } from "./launcher.ts";
import { PRESET_NAMES, type PresetName } from "./presets.ts";
import type { AgentProbe } from "./probes.ts";

/** A list of presets; all of them by default. */
export const presetsSchema: z.ZodType<PresetName[], unknown> = z.array(z.enum(PRESET_NAMES)).default([...PRESET_NAMES]);

/** A list of rules. What looks like a pattern is refused, since it would quietly match nothing. */
export const rulesSchema: z.ZodType<string[], unknown> = z.array(
  argument.refine(
    (rule) => /^\s*[^\s-]/.test(rule),
    complaint("is not a rule", `start with a program and add words, such as "git push --force"`),
  ).refine(
    (rule) => !/[*"'|]/.test(rule),
    complaint("has a wildcard, quote or pipe, which rules do not take", "write plain words; any may follow them"),
  ).refine(
    (rule) => !/^\s*\w+=/.test(rule),
    complaint("starts with a variable, which rules cannot see", "start with the program"),
  ),
).default([]);

/** Variables to set, or with `false` to unset. */
export const envSchema: z.ZodType<Record<string, string | false>, unknown> = z.record(
  envName,
  z.union([argument, z.literal(false)]),
);

/** Text, or in TypeScript also bytes. */
export function dataSchema(dialect: Dialect): z.ZodType<string | Uint8Array, unknown> {
  return dialect === TYPESCRIPT ? z.union([z.string(), z.instanceof(Uint8Array)]) : z.string();
}

/** The options of `SafeRunner.run`. */
export function runOptionsSchema(): z.ZodType<RunOptions, unknown> {
  return tableOf<RunOptions>()(TYPESCRIPT, {
    cwd: word.optional(),
    env: envSchema.optional(),
    hostEnv: z.array(envName).optional(),
    stdin: dataSchema(TYPESCRIPT).optional(),
    timeoutSeconds: seconds.optional(),
  });
}

/** An agent probe. */
export function probeSchema(dialect: Dialect): z.ZodType<AgentProbe, unknown> {
  return tableOf<AgentProbe>()(dialect, {
    status: argv,
    stop: argv,
    where: z.record(z.string(), json).optional(),
    singleAgents: z.array(z.strictObject({ status: argv, where: z.record(z.string(), json) })).optional(),
    cwd: word.optional(),
    hostEnv: z.array(envName).optional(),
    waitSeconds: z.number().nonnegative().optional(),
  });
}
