// The steps as their authors write them.
import type { RunOptions } from "../safety/launcher.ts";
import type { Fault, FindingKind } from "./faults.ts";
import type { Context } from "./types.ts";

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
  /** 0 by default; "any" where targets are compared. Never satisfied by a command that dies of a signal. */
  expectRc?: number | readonly number[] | "any";
  expectSignal?: string;
  stdout?: Matcher;
  stderr?: Matcher;
  /** It must print something, and no stack trace. */
  actionable?: boolean;
}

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

/** Every kind of step. The compiler demands a syntax and a runner for each. */
export interface StepsByKind {
  command: CmdStep;
  pathExists: ExpectPathExists;
  pathAbsent: ExpectPathAbsent;
  write: WriteStep;
  file: FileStep;
  called: CalledStep;
  stop: StopStep;
  request: RequestStep;
  function: FuncStep;
}

/** The name of a kind of step. */
export type StepKind = keyof StepsByKind;

/** One step of a plan. */
export type Step = StepsByKind[StepKind];
