import type { Problem } from "../base/problem.ts";
import type { Project, TargetConfig } from "../config/types.ts";
import type { PolicySpec } from "../safety/policy.ts";
import type { AgentProbe } from "../safety/probes.ts";
import type { Fault, FindingKind, Plan, TestMeta } from "./types.ts";

/** What is the same for all the tests of a run. Like all in this file it is JSON: it crosses between processes. */
export interface RunSetup extends Pick<Project, "repoRoot" | "config"> {
  runId: string;
  policy: PolicySpec;
  updateSnapshots?: boolean;
  keepScratch?: boolean;
  /** Whether someone will read the transcript of each test. */
  transcript?: boolean;
}

/** One execution of one test. */
export interface TestJob {
  /** With its target and case, as in `test_x[classic][empty]`. */
  name: string;
  file: string;
  meta: TestMeta;
  /** The folder to create for its scratch, home and temporary files. */
  folder: string;
  /** No log is written without one. */
  logPath?: string;
  caseName?: string;
  target?: TargetConfig & { name: string };
  /** Without a plan, the file is imported and asked for one. */
  plan?: Plan;
  /** Keep what each command and request gave, so that runs can be compared. */
  observe?: "masked" | "raw";
  /** For an outside command: this whole environment in place of the isolated one. */
  env?: Record<string, string>;
  /** For an outside command: any way of ending will do, and the caller judges it. */
  anyExit?: boolean;
  /** For a run of a sweep: what to inject. The sweep alone knows its shape. */
  injection?: unknown;
}

/** What one command or request gave. */
export interface Observation {
  step: string;
  values: { exit_code?: number | null; signal?: string | null; stdout?: string; stderr?: string; reply?: unknown };
}

/** A line of the story of a test, for verbose output. */
export interface TranscriptEntry {
  text: string;
  /** Shown at debug verbosity only. */
  detail?: string;
}

/** A step's wish to be swept, once its test has passed. */
export interface SweepRequest {
  step: string;
  command: string;
  faults: readonly Fault[];
  accept: readonly FindingKind[];
}

/** How an execution ended. It passed if it has neither problems nor a reason to skip. */
export interface Outcome {
  problems: Problem[];
  skipReason?: string;
  observations?: Observation[];
  /** Whether the test read `ctx.target` or started a session. */
  usedTarget?: boolean;
  transcript?: TranscriptEntry[];
  snapshotsWritten?: string[];
  sweep?: SweepRequest;
  /** What came of `injection`. */
  injected?: unknown;
}

/** What another lane needs to tidy up after this one, should it die now. */
export interface Estate {
  step?: string;
  problems: Problem[];
  cleanupPaths: string[];
  probes: AgentProbe[];
  stubs: NonNullable<Plan["stubs"]>;
  /** These die with the lane, so they can only be counted. */
  cleanupFunctions: number;
}

/** The estate of a test that has done nothing yet. */
export function emptyEstate(): Estate {
  return { problems: [], cleanupPaths: [], probes: [], stubs: {}, cleanupFunctions: 0 };
}

/** The time that a test has for its plan. */
export function timeoutOf(job: Pick<TestJob, "meta">, setup: Pick<RunSetup, "config">): number {
  return job.meta.timeoutSeconds ?? setup.config.suite.timeoutSeconds;
}

/** The scratch folder within a test's folder. */
export function scratchIn(folder: string): string {
  return `${folder}/scratch`;
}

/** The command for the tool under test, with its verbosity flag. */
export function runnerCommand({ config }: Pick<RunSetup, "config">): string[] {
  const { runnerCmd, runnerVerbosity } = config.suite;
  return runnerVerbosity ? [...runnerCmd, `--verbosity=${runnerVerbosity}`] : [...runnerCmd];
}

/** The host variables that a test may see, and whose values must stay out of logs. */
export function passedVariables(job: Pick<TestJob, "meta">, { config }: Pick<RunSetup, "config">): string[] {
  return [...config.env.pass, ...job.meta.hostEnv ?? [], ...Object.keys(job.meta.requiresEnv ?? {})];
}
