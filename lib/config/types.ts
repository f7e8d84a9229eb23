import type { FenceSettings } from "../fence/settings.ts";

/** How much to say, from least to most. */
export const VERBOSITIES = ["quiet", "normal", "verbose", "debug"] as const;

/** One of the four verbosities. */
export type Verbosity = typeof VERBOSITIES[number];

/** Whether `verbosity` is `level` or louder. */
export function isAtLeast(verbosity: Verbosity, level: Verbosity): boolean {
  return VERBOSITIES.indexOf(verbosity) >= VERBOSITIES.indexOf(level);
}

/** The `[suite]` table. */
export interface SuiteConfig {
  runnerCmd: string[];
  runnerVerbosity?: Verbosity;
  issueId?: string;
  patchesDir: string;
  consoleVerbosity: Verbosity;
  logVerbosity: Verbosity;
  logsDir: string;
  centralLogPattern: string;
  commitLimit: number;
  testsDir?: string;
  transcripts: string[];
  workdir: "repo" | "scratch";
  timeoutSeconds: number;
  killGraceSeconds: number;
  cleanupTimeoutSeconds: number;
  maxOutputMb: number;
  jobs?: number;
  actionable: boolean;
  /** Whether file permissions bind the commands of tests even under root. */
  unprivileged: boolean;
  redact: string[];
}

/** The `[lock]` table. */
export interface LockConfig {
  path: string;
  ttlSeconds: number;
  onConflict: "fail" | "steal";
}

/** The `[safety]` table. */
export interface SafetyConfig {
  presets: ("gastown" | "ai-agents")[];
  prohibit: string[];
  allow: string[];
  leakGraceSeconds: number;
  expectedDaemons: string[];
  mode: "auto" | "kernel" | "portable";
  auditPhrases: string[];
  auditHelp: string[];
  reviewed: string[];
}

/** One `[targets.NAME]` table. */
export interface TargetConfig {
  cmd: string[];
  capabilities: string[];
  internalStateRequest?: Record<string, unknown>;
}

/** The `[continuous_bug_fix]` table. */
export interface BugFixConfig {
  fixerCmd?: string[];
  fixerTimeoutSeconds: number;
  testTimeoutSeconds: number;
  runner: "auto" | "badguys" | "pytest" | "deno" | "vitest" | "jest" | "node" | "go" | "cargo" | "junit";
  testCmd: string[];
  testPath?: string;
  verifyPath?: string;
  attemptsPerBug: number;
  maxIterations: number;
  commitStrategy: "one-per-bug" | "batch";
  autoCommit: boolean;
  skipPatterns: string[];
  protect: string[];
}

/** The config file with its defaults filled in and its keys in camelCase. */
export interface Config {
  suite: SuiteConfig;
  lock: LockConfig;
  guard: { guardTestName?: string; requireGuardTest?: boolean; abortOnGuardFail: boolean };
  filters: { include: string[]; exclude: string[] };
  env: { pass: string[]; set: Record<string, string> };
  safety: SafetyConfig;
  /** Absent if the config has no such table. */
  fence?: FenceSettings;
  targets: Record<string, TargetConfig>;
  continuousBugFix: BugFixConfig;
}

/** A config, and the places that its paths are relative to. All paths here are absolute. */
export interface Project {
  repoRoot: string;
  /** Absent for the subcommands that can run without a config. */
  configPath?: string;
  testsDir: string;
  config: Config;
}
