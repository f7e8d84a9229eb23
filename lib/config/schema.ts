import * as z from "../deps/zod.ts";
import { FENCE_KEYS } from "../fence/schema.ts";
import {
  argument,
  argv,
  complaint,
  envName,
  json,
  label,
  pattern,
  seconds,
  table,
  tableOf,
  TOML,
  word,
} from "../input/schema.ts";
import { presetsSchema, rulesSchema } from "../safety/schema.ts";
import { type Config, type TargetConfig, VERBOSITIES } from "./types.ts";

const verbosity = z.enum(VERBOSITIES);
const words = z.array(word).default([]);

// The id becomes part of paths that are deleted, so it must not be able to name any other.
const issueId = z.union([z.string(), z.int().nonnegative()]).transform(String).refine(
  (id) => /^\w[\w.-]*$/.test(id),
  complaint("is not an issue id", `use letters, digits, _, . and -, such as "666"`),
);

/** The table that each key belongs in. A key under the wrong heading, or under none, is a common slip. */
const homes = new Map<string, string>();

function homeOf(key: string): string | undefined {
  return homes.has(key) ? `move ${key} under [${homes.get(key)}]` : undefined;
}

function section<Shape extends z.ZodRawShape>(name: string, shape: Shape): ReturnType<typeof table<Shape>> {
  const keys = Object.keys(shape).map(TOML.key);
  for (const key of keys) homes.set(key, name);
  // `runner` under [suite] is more likely short for runner_cmd than a key of another table.
  return table(TOML, shape, (key) => keys.some((own) => own.includes(key)) ? undefined : homeOf(key));
}

const suite = section("suite", {
  runnerCmd: argv.default(["python3", "scripts/am_patch.py"]),
  runnerVerbosity: verbosity.optional(),
  issueId: issueId.optional(),
  patchesDir: word.default("patches"),
  consoleVerbosity: verbosity.default("normal"),
  logVerbosity: verbosity.default("normal"),
  logsDir: word.default(".badguys/logs"),
  centralLogPattern: word.refine(
    (path) => !/[{}]/.test(path.replaceAll("{run_id}", "")),
    complaint("has an unknown placeholder", "the only one is {run_id}"),
  ).default(".badguys/badguys_{run_id}.log"),
  commitLimit: z.int().nonnegative().default(1),
  testsDir: word.optional(),
  transcripts: words,
  workdir: z.enum(["repo", "scratch"]).default("repo"),
  timeoutSeconds: seconds.default(120),
  killGraceSeconds: z.number().nonnegative().default(2),
  cleanupTimeoutSeconds: seconds.default(10),
  maxOutputMb: z.number().positive().default(1024),
  jobs: z.int().positive().optional(),
  actionable: z.boolean().default(false),
  unprivileged: z.boolean().default(false),
  redact: z.array(pattern).default([]),
});

// Before [safety], so that a stray `mode` is still sent there.
const fence = section("fence", FENCE_KEYS);

const safety = section("safety", {
  presets: presetsSchema,
  prohibit: rulesSchema,
  allow: rulesSchema,
  leakGraceSeconds: z.number().nonnegative().default(1),
  expectedDaemons: rulesSchema,
  mode: z.enum(["auto", "kernel", "portable"]).default("auto"),
  auditPhrases: z.array(word).min(1).default(["spawn", "start agent", "run polecat"]),
  auditHelp: z.array(word).min(1).default(["help", "{{subcommand}}"]),
  reviewed: rulesSchema,
});

const target = tableOf<TargetConfig>()(TOML, {
  cmd: argv,
  capabilities: words,
  internalStateRequest: z.record(z.string(), json).refine(
    (request) => Object.keys(request).length > 0,
    complaint("is empty", `write the request, such as { action = "getInternalState" }`),
  ).optional(),
});

const continuousBugFix = section("continuous_bug_fix", {
  fixerCmd: argv.optional(),
  fixerTimeoutSeconds: seconds.default(900),
  testTimeoutSeconds: seconds.default(1800),
  runner: z.enum(["auto", "badguys", "pytest", "deno", "vitest", "jest", "node", "go", "cargo", "junit"]).default(
    "auto",
  ),
  testCmd: z.array(argument).default([]),
  testPath: word.optional(),
  verifyPath: word.optional(),
  attemptsPerBug: z.int().positive().default(1),
  maxIterations: z.int().positive().default(10),
  commitStrategy: z.enum(["one-per-bug", "batch"]).default("one-per-bug"),
  autoCommit: z.boolean().default(true),
  skipPatterns: z.array(pattern).default([]),
  protect: words,
});

/** The config file. An empty one is valid. */
export const configSchema: z.ZodType<Config, unknown> = tableOf<Config>()(TOML, {
  suite: suite.prefault({}),
  lock: section("lock", {
    path: word.default(".badguys/lock"),
    ttlSeconds: z.number().nonnegative().default(3600),
    onConflict: z.enum(["fail", "steal"]).default("fail"),
  }).prefault({}),
  guard: section("guard", {
    guardTestName: word.optional(),
    requireGuardTest: z.boolean().optional(),
    abortOnGuardFail: z.boolean().default(true),
  }).prefault({}),
  filters: section("filters", { include: words, exclude: words }).prefault({}),
  env: section("env", {
    pass: z.array(envName).default([]),
    set: z.record(envName, argument).default({}),
  }).prefault({}),
  safety: safety.prefault({}),
  fence: fence.optional(),
  targets: z.record(label, target).default({}),
  continuousBugFix: continuousBugFix.prefault({}),
}, homeOf);
