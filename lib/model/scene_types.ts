// What a test can put around its commands: fake programs, fake servers and shared set-up.
import type { Matcher, Step } from "./step_types.ts";
import type { Context, Plan, TestMeta } from "./types.ts";

/** One answer of a fake program. Of a list of them, the first that fits a call is taken. */
export interface Stub {
  /** The calls that it fits: their exact arguments, or a matcher on them joined by spaces. */
  with?: readonly string[] | Matcher;
  /** How many calls it answers; any number by default. */
  times?: number;
  delaySeconds?: number;
  /** Read all of stdin first, and keep it for a `called` step. */
  readsStdin?: boolean;
  /** Run the real program. */
  passthrough?: boolean;
  rc?: number;
  stdout?: string;
  stderr?: string;
}

/** One answer of a fake HTTP server. Of a list of them, the first that fits a request is taken. */
export interface ServerAnswer {
  /** The requests that it fits: a matcher on `METHOD /path`. */
  with?: Matcher;
  /** How many requests it answers; any number by default. */
  times?: number;
  delaySeconds?: number;
  /** 200 by default. */
  status?: number;
  headers?: Readonly<Record<string, string>>;
  body?: string;
  /** Reset the connection, never answer, or close it halfway through the body. */
  fault?: "reset" | "stall" | "truncate";
}

/** The fields that set the scene. A test may declare them, and so may the plan that its code returns. */
export interface Scene {
  /** Variables for all its steps; `false` unsets one. */
  env?: Readonly<Record<string, string | false>>;
  /** Folders to put in front of `PATH`. */
  path?: readonly string[];
  stubs?: Readonly<Record<string, Stub | readonly Stub[]>>;
}

/** The fields of a test that a set-up file can give it. */
export const SHARED_FIELDS = [
  "description",
  "makesCommit",
  "exclusive",
  "workdir",
  "timeoutSeconds",
  "tags",
  "skip",
  "hostEnv",
  "requiresEnv",
  "requiresCommands",
  "requiresOs",
  "expectedDaemons",
  "unprivileged",
  "fixture",
  "fence",
  "env",
  "path",
  "stubs",
  "servers",
] as const;

/** The lists of steps in a set-up file. */
export const SETUP_LISTS = ["once", "before", "after"] as const;

/** The name of one of those lists. */
export type SetupList = typeof SETUP_LISTS[number];

/** Steps, or a function that returns them. */
type SetupSteps = readonly Step[] | ((ctx: Context) => readonly Step[] | Promise<readonly Step[]>);

/** The `SETUP` export of a `_setup.ts`, which applies to every test in its folder and below. */
export interface Setup
  extends Pick<TestMeta, typeof SHARED_FIELDS[number] & keyof TestMeta>, Pick<Plan, "cleanupPaths" | "agentProbes"> {
  /** Run once in a run. Each test gets a copy of the scratch and home that they leave. */
  once?: SetupSteps;
  before?: SetupSteps;
  /** Run after each test, also one that failed. */
  after?: SetupSteps;
}

/** Whether a file's name is that of a set-up file. */
export function isSetupFile(path: string): boolean {
  return /(?:^|\/)_setup\.(?:toml|ts|js)$/.test(path);
}
