import type { Config } from "../config/types.ts";
import type { FenceSettings } from "../fence/settings.ts";
import type { AgentProbe } from "../safety/probes.ts";
import type { Runner } from "../safety/runner.ts";
import type { ComparisonFields } from "./comparison.ts";
import type { Scene, ServerAnswer } from "./scene_types.ts";
import type { Step } from "./step_types.ts";

/** What a test does. */
export interface Plan extends Scene {
  steps: readonly Step[];
  /** Deleted after the test, however it ends. */
  cleanupPaths?: readonly string[];
  /** Checked after the test, however it ends. */
  agentProbes?: readonly AgentProbe[];
}

/** What is known of a test before it runs. */
export interface TestMeta extends ComparisonFields, Scene {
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
  /** The systems outside which it is skipped. */
  requiresOs?: readonly ("linux" | "macos" | "darwin" | "freebsd" | "windows")[];
  /** The known bug that makes it fail. It then counts as skipped, and fails once it passes. */
  xfail?: string;
  /** File permissions bind its commands even under root. */
  unprivileged?: boolean;
  /** Scripted HTTP servers on loopback, by name. */
  servers?: Readonly<Record<string, ServerAnswer | readonly ServerAnswer[]>>;
  expectedDaemons?: readonly string[];
  /** Adds to the lists of the config's `[fence]`, and overrides the rest. */
  fence?: Partial<FenceSettings>;
  /** It runs once for each case, with that case's variables. */
  cases?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** A glob, relative to the test file. It runs once for each file, whose path is the variable `input`. */
  casesFrom?: string;
  /** A folder, relative to the test file, that is copied into scratch first. */
  fixture?: string;
  targets?: "all" | readonly string[];
  /** Capabilities without which a target is skipped. */
  requires?: readonly string[];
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
  /** Its private `HOME`. */
  home: string;
  /** Its private `TMPDIR`. */
  tmp: string;
  /** A free port that no other running test has. */
  port: number;
  /** Where each of its servers listens. */
  servers: Record<string, { url: string; port: number }>;
  /** What its steps have captured so far. */
  captured: Readonly<Record<string, string>>;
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
