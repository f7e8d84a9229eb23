import type { Config } from "../config/types.ts";
import type { RunOptions } from "../safety/launcher.ts";
import type { AgentProbe } from "../safety/probes.ts";
import type { Runner } from "../safety/runner.ts";

/** Checks on some output. All that are given must hold. */
export interface MatcherTable {
  contains?: string | readonly string[];
  notContains?: string | readonly string[];
  equals?: string;
  /** Given as text, `^` and `$` match at every line. */
  matches?: string | RegExp;
  /** Compare with a file beside the test; `--update` writes it. */
  snapshot?: true;
}

/** A substring, a pattern, or a table of checks. */
export type Matcher = string | RegExp | MatcherTable;

/** What must be true of a command once it has ended. */
export interface Expectations {
  /** 0 by default. Never satisfied by a command that dies of a signal. */
  expectRc?: number | readonly number[];
  expectSignal?: string;
  stdout?: Matcher;
  stderr?: Matcher;
  /** It must print something, and no stack trace. */
  actionable?: boolean;
}

/** The faults that a sweep can inject. */
export const FAULTS = ["disk", "spawn", "signal", "stdout"] as const;

/** A fault that a sweep can inject. */
export type Fault = typeof FAULTS[number];

/** What a sweep can find. */
export const FINDING_KINDS = ["silent_failure", "data_loss", "litter", "crash", "no_message", "hang", "leak"] as const;

/** A kind of finding. */
export type FindingKind = typeof FINDING_KINDS[number];

/** Signs that a background command is ready. All that are given must hold. */
export interface ReadyTable {
  path?: string;
  stdout?: Matcher;
  stderr?: Matcher;
}

interface Named {
  /** Shown in reports. */
  name?: string;
}

/** Runs a program, with no shell. */
export interface CmdStep extends Named, Omit<RunOptions, "hostEnv">, Expectations {
  argv: readonly string[];
  /** Leave it running under this id, for a later `stop` step. */
  background?: string;
  /** What a background step waits for. A plain matcher looks at both output streams. */
  ready?: Matcher | ReadyTable;
  /** Sweep this command with these faults. */
  faults?: readonly Fault[];
  /** Kinds of finding that do not fail the test. */
  accept?: readonly FindingKind[];
  /** Steps that must pass after each faulted run. */
  afterFault?: readonly Step[];
}

/** Runs a function, which fails by throwing. */
export interface FuncStep extends Named {
  fn(ctx: Context): unknown;
}

/** Something must be at a path. */
export interface ExpectPathExists extends Named {
  pathExists: string;
}

/** Nothing may be at a path, not even a broken symlink. */
export interface ExpectPathAbsent extends Named {
  pathAbsent: string;
}

/** Writes a file, and the folders above it. */
export interface WriteStep extends Named {
  write: string;
  content: string | Uint8Array;
  mode?: number;
}

/** Checks a file's content. */
export interface FileStep extends Named {
  file: string;
  content: Matcher;
}

/** Checks the calls of a stub. */
export interface CalledStep extends Named {
  called: string;
  /** The exact arguments, or a matcher on them joined by spaces. */
  with?: readonly string[] | Matcher;
  /** How many such calls; at least one by default. */
  times?: number;
}

/** Signals a background command and checks how it ends. */
export interface StopStep extends Named, Expectations {
  stop: string;
  /** SIGTERM by default. */
  signal?: string;
  timeoutSeconds?: number;
}

/** Sends the target one JSON line and checks its reply. */
export interface RequestStep extends Named {
  request: Readonly<Record<string, unknown>>;
  /** A subset of the reply. */
  reply?: unknown;
  timeoutSeconds?: number;
}

/** One step of a plan. */
export type Step =
  | CmdStep
  | FuncStep
  | ExpectPathExists
  | ExpectPathAbsent
  | WriteStep
  | FileStep
  | CalledStep
  | StopStep
  | RequestStep;

/** A fake program that records its calls. */
export interface Stub {
  rc?: number;
  stdout?: string;
  stderr?: string;
}

/** What a test does. */
export interface Plan {
  steps: readonly Step[];
  /** Deleted after the test, however it ends. */
  cleanupPaths?: readonly string[];
  /** Checked after the test, however it ends. */
  agentProbes?: readonly AgentProbe[];
  stubs?: Readonly<Record<string, Stub>>;
}

/** What is known of a test before it runs. */
export interface TestMeta {
  description?: string;
  makesCommit?: boolean;
  isGuard?: boolean;
  exclusive?: boolean;
  workdir?: "repo" | "scratch";
  timeoutSeconds?: number;
  tags?: readonly string[];
  /** True, or the reason. */
  skip?: boolean | string;
  /** Host variables that this test may see. */
  hostEnv?: readonly string[];
  /** Host variables without which it is skipped, each with a hint. */
  requiresEnv?: Readonly<Record<string, string>>;
  requiresCommands?: readonly string[];
  expectedDaemons?: readonly string[];
  /** It runs once for each case, with that case's variables. */
  cases?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** A folder, relative to the test file, that is copied into scratch first. */
  fixture?: string;
  stubs?: Readonly<Record<string, Stub>>;
  targets?: "all" | readonly string[];
  /** Capabilities without which a target is skipped. */
  requires?: readonly string[];
  /** Hold the targets against each other. */
  compare?: boolean;
  /** Fields left out of that comparison. */
  ignore?: readonly string[];
  /** How far apart numbers may be in it. */
  tolerance?: number;
}

/** The `TEST` export of a test file. */
export interface Test extends TestMeta {
  /** The file's name without its extension. */
  name: string;
  run(ctx: Context): Plan | readonly Step[] | Promise<Plan | readonly Step[]>;
}

/** JSON from a target, whose shape only the test knows. */
// deno-lint-ignore no-explicit-any
type Untyped = any;

/** A conversation with a target, one JSON line each way. */
export interface Session {
  request(message: unknown, options?: { timeoutSeconds?: number }): Promise<Untyped>;
  /** Only for tests tagged `implementation`. */
  internalState(): Promise<Untyped>;
}

/** What a test's code is given. */
export interface Context {
  repoRoot: string;
  /** This test's own empty folder. */
  scratch: string;
  runId: string;
  /** `suite.issue_id`. Using it in a step while it is not set is an error. */
  issueId: string;
  patchesDir: string;
  runnerCmd: string[];
  config: Config;
  /** The guard that is on. Unlike `config.safety.mode`, it tells what `auto` came to. */
  guardMode: "kernel" | "portable";
  /** The variables of the current case. */
  vars: Record<string, Untyped>;
  /** The current target. Only tests that run on targets have one. */
  target: { name: string; cmd: string[] };
  /** Runs commands under the same guards as command steps. */
  runner: Runner;
  /** Writes to the test's log. */
  log(...values: unknown[]): void;
  /** Registers a function for teardown: last in, first out. */
  cleanup(fn: () => unknown): void;
  /** Ends the test as skipped. */
  skip(reason: string): never;
  /** Registers a probe for teardown. Call it right after making the thing that it watches. */
  watchAgents(probe: AgentProbe): void;
  /** Starts the current target. */
  session(): Session;
}
