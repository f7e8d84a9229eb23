import type { Problem } from "../base/problem.ts";
import type { Project, TargetConfig } from "../config/types.ts";
import { type FenceMode, type FenceSettings, mergeFence, NO_FENCE } from "../fence/settings.ts";
import type { PolicySpec } from "../safety/policy.ts";
import type { AgentProbe } from "../safety/probes.ts";
import type { Acceptance, Fault } from "./faults.ts";
import type { ParsedPlan, ParsedSetup, StepSource } from "./plan.ts";
import type { Recording } from "./recording.ts";
import type { Rewrite } from "./transcript.ts";
import type { Plan, TestMeta } from "./types.ts";

/** What is the same for all the tests of a run. Like all in this file it is JSON: it crosses between processes. */
export interface RunSetup extends Pick<Project, "repoRoot" | "config"> {
  runId: string;
  policy: PolicySpec;
  updateSnapshots?: boolean;
  keepScratch?: boolean;
  /** From `--fence`, which beats the config and every test. */
  fenceMode?: FenceMode;
  /** Whether someone will read the trace of each test. */
  trace?: boolean;
}

/** What every job has. */
interface JobBase {
  /** For a test, with its target and case, as in `test_x[classic][empty]`. */
  name: string;
  /** The folder to create for its scratch, home and temporary files. */
  folder: string;
  /** No log is written without one. */
  logPath?: string;
  /** The input for the lane's extension, which alone knows its shape. */
  extensionInput?: unknown;
}

/** Entries of a folder in the repo that are deleted before and after a test. */
export interface CleanupRule {
  folder: string;
  /** A regular expression for their names. */
  names: string;
  /** Whether to pass over files that the run itself needs. Otherwise meeting one fails the test. */
  skipsOwnFiles?: boolean;
  /** What to tell the user when an entry may not be deleted. */
  fix: string;
}

/** The input file of a case. With `copyOf` or `base64`, the lane writes it first. */
export interface JobInput {
  path: string;
  copyOf?: string;
  base64?: string;
}

/** The scratch and home that `once` steps have left, for a test to start from. */
export interface Seed {
  folder: string;
  /** The folder of the job that made it, which its files may name. */
  madeIn: string;
  captured: Record<string, string>;
  /** How many of the test's set-up files it covers, so that their fixtures are in it already. */
  setupCount: number;
}

/** One execution of one test. */
export interface TestJob extends JobBase {
  kind: "test";
  file: string;
  meta: TestMeta;
  caseName?: string;
  input?: JobInput;
  target?: TargetConfig & { name: string };
  /** Without a plan, the file is imported and asked for one. */
  plan?: ParsedPlan;
  /** The set-up files that apply to it, outermost first. */
  setups?: readonly ParsedSetup[];
  seed?: Seed;
  /** It runs the `once` steps of the last set-up file, and no others. */
  isOnce?: boolean;
  /** When the lane leaves its folder to the coordinator, and does not remove it. */
  keepsFolder?: "always" | "on_failure";
  /** Keep what each command and request gave, so that runs can be compared. */
  observe?: boolean;
  /** The cleanup that all tests of the suite share. */
  sharedCleanup?: readonly CleanupRule[];
}

/** One command that is no test, but needs a test's guards, timeout and teardown. It runs in scratch by default. */
export interface CommandJob extends JobBase {
  kind: "command";
  argv: readonly string[];
  cwd?: string;
  stdin?: string;
  /** The whole environment, in place of the isolated one. */
  env?: Record<string, string>;
  /** A folder to copy into scratch first, as an absolute path. */
  fixture?: string;
  timeoutSeconds?: number;
  /** For a command whose very job is to change the repo. */
  isUnfenced?: boolean;
}

/** Work that a lane sets up, runs and tears down. */
export type Job = TestJob | CommandJob;

/** Test files to import, to learn what they declare. */
export interface LoadJob {
  files: readonly string[];
  folder: string;
  timeoutSeconds: number;
}

/** What a TypeScript set-up file declares besides its fields. */
export interface SetupDeclaration {
  hasOnce: boolean;
  /** The names that its lists capture, as far as they can be read without running them. */
  captures: string[];
}

/** What one file declares, or why it cannot say. */
export type Declaration =
  /** `unused` names the exports beside `TEST` that look like tests. */
  | { meta: TestMeta; setup?: SetupDeclaration; unused?: string[] }
  | { error: Problem };

/** What came of importing some files. */
export interface LoadOutcome {
  declarations: Declaration[];
  /** What their top-level code did wrong. It cannot be told which file did, unless there was only one. */
  problems: Problem[];
}

/** How the command of a `CommandJob` ended, with the last megabyte of each stream. */
interface CommandResult {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

/** What is at one path of a test's folders. */
export interface ObservedFile {
  type: string;
  mode: number;
  size: number;
  /** Equal for equal content. */
  digest: string;
  /** A file's masked content if it is small enough, or where a link leads. */
  text?: string;
}

/** The paths that have changed since the last look; null for one that is gone. */
export type ObservedFiles = [path: string, state: ObservedFile | null][];

/** What one command or request gave. */
export interface Observation {
  step: string;
  values: { exit_code?: number | null; signal?: string | null; stdout?: string; stderr?: string; reply?: unknown };
  /** The streams that were too long to keep, whose end is a checksum. */
  cutStreams?: string[];
  /** Whether the command's own words show that it runs the target. */
  runsTarget?: boolean;
  /** Whether its step demands some text on stderr. */
  expectsMessage?: boolean;
  files?: ObservedFiles;
}

/** A line of the story of a test, for verbose output. */
export interface TraceEntry {
  text: string;
  /** Shown at debug verbosity only. */
  detail?: string;
}

/** A step's wish to be swept, once its test has passed. */
export interface SweepRequest {
  step: string;
  command: string;
  faults: readonly Fault[];
  accept: readonly Acceptance[];
}

/** How an execution ended. It passed if it has neither problems nor a reason to skip. */
export interface Outcome {
  problems: Problem[];
  skipReason?: string;
  /** What a fence in `report` mode let through. */
  notedBreaches?: Problem[];
  /** Whether its code left a timer or other waiting work, which was not waited for. */
  hasDroppedWork?: boolean;
  observations?: Observation[];
  /** Whether the test read `ctx.target` or started a session. */
  usedTarget?: boolean;
  /** Whether the test's code read `ctx.vars.input`. */
  usedInput?: boolean;
  /** The last look at its files, once all its processes had ended. */
  finalFiles?: ObservedFiles;
  /** What the target of each session wrote to stderr, in the order in which the sessions began. */
  sessionEnds?: Observation[];
  trace?: TraceEntry[];
  snapshotsWritten?: string[];
  /** The snapshot files that it compared or wrote. */
  snapshotsUsed?: string[];
  /** Under `--update`, what belongs below each command of its transcript. */
  rewrites?: Rewrite[];
  recording?: Recording;
  sweep?: SweepRequest;
  /** What `once` steps have captured. */
  captured?: Record<string, string>;
  /** The first step that failed. */
  failedAt?: StepSource;
  command?: CommandResult;
  /** What the lane's extension made of its input. */
  extensionOutput?: unknown;
}

/** What another lane needs to tidy up after this one, should it die now. */
export interface TeardownState {
  step?: string;
  stepList?: string;
  /** Whether `step` names a cleanup function. */
  isInCleanupFunction?: boolean;
  problems: Problem[];
  cleanupPaths: string[];
  probes: AgentProbe[];
  stubs: NonNullable<Plan["stubs"]>;
  /** These die with the lane, so they can only be counted. */
  cleanupFunctions: number;
}

/** The state of a test that has done nothing yet. */
export function emptyTeardownState(): TeardownState {
  return { problems: [], cleanupPaths: [], probes: [], stubs: {}, cleanupFunctions: 0 };
}

/** The settings of a job, as a test would declare them. */
export function metaOf(job: Job): TestMeta {
  return job.kind === "test" ? job.meta : { workdir: "scratch", timeoutSeconds: job.timeoutSeconds };
}

/** The time that a job has before its teardown. */
export function timeoutOf(job: Job, setup: Pick<RunSetup, "config">): number {
  return metaOf(job).timeoutSeconds ?? setup.config.suite.timeoutSeconds;
}

/** The same job with another time limit. */
export function withTimeout(job: Job, timeoutSeconds: number): Job {
  return job.kind === "test" ? { ...job, meta: { ...job.meta, timeoutSeconds } } : { ...job, timeoutSeconds };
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
export function passedVariables(job: Job, { config }: Pick<RunSetup, "config">): string[] {
  const { hostEnv = [], requiresEnv = {} } = metaOf(job);
  return [...config.env.pass, ...hostEnv, ...Object.keys(requiresEnv)];
}

/** The fence around a job; without a job, that of the run. */
export function fenceOf(
  job: Job | undefined,
  { config, fenceMode }: Pick<RunSetup, "config" | "fenceMode">,
): FenceSettings {
  if (job?.kind === "command" && job.isUnfenced) return NO_FENCE;

  const fence = mergeFence(config.fence ?? NO_FENCE, job && metaOf(job).fence);
  return { ...fence, mode: fenceMode ?? fence.mode };
}
