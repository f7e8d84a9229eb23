// The steps as their authors write them.
import type { RunOptions } from "../safety/launcher.ts";
import type { Acceptance, Fault } from "./faults.ts";
import type { Context } from "./types.ts";

/** Checks on some output. All that are given must hold. */
export interface MatcherTable {
  contains?: string | readonly string[];
  notContains?: string | readonly string[];
  equals?: string;
  /** Given as text, `^` and `$` match at every line. */
  matches?: string | RegExp;
  notMatches?: string | RegExp;
  /** Exactly how often `contains` or `matches` is found. */
  count?: number;
  ignoreCase?: boolean;
  /** It is JSON, and has all that this has. */
  json?: unknown;
  /** Compare with a file beside the test; `--update` writes it. */
  snapshot?: true;
}

/** A substring, a pattern, or a table of checks. */
export type Matcher = string | RegExp | MatcherTable;

/** All that a command changed in scratch, as globs. Each glob must match a change, and each change a glob. */
export interface ChangesTable {
  created?: readonly string[];
  modified?: readonly string[];
  deleted?: readonly string[];
  /** Paths that may change in any way, with all below them. */
  ignore?: readonly string[];
}

/** Waits for a prompt in a terminal, and answers it. */
export interface DialogTurn {
  /** A matcher on what came after the match of the turn before. */
  expect?: Matcher;
  send?: string;
  /** A key to press after that, such as `enter` or `ctrl-c`. */
  key?: string;
}

/** What must be true of a command once it has ended. */
export interface Expectations {
  /** 0 by default; "any" where targets are compared. Never satisfied by a command that dies of a signal. */
  expectRc?: number | readonly number[] | "any";
  expectSignal?: string;
  stdout?: Matcher;
  stderr?: Matcher;
  /** Both streams as one, in the order written. In a terminal, the text without escape codes. */
  output?: Matcher;
  /** The last screen of its terminal. */
  screen?: Matcher;
  changes?: "none" | ChangesTable;
  /** Patterns on stdout. The first group of each is `{{name}}` in later steps. */
  capture?: Readonly<Record<string, string | RegExp>>;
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

/** What a step that starts a command may say besides the command. */
export interface CommandFields extends Named, Omit<RunOptions, "hostEnv">, Expectations {
  /** A file to read its input from. */
  stdinFile?: string;
  /** Run it in a terminal of its own, of 24 rows and 80 columns by default. */
  tty?: boolean | { rows?: number; cols?: number };
  /** Prompts to answer. It implies `tty`. */
  dialog?: readonly DialogTurn[];
  /** Leave it running under this id, for a later `stop` or `wait` step. */
  background?: string;
  /** What a background step waits for. A plain matcher looks at both output streams. */
  ready?: Matcher | ReadyTable;
  /** Sweep this command with these faults. */
  faults?: readonly Fault[];
  /** Findings that do not fail the test: a kind, an id, or `KIND:GLOB`. */
  accept?: readonly Acceptance[];
  /** The shell command that follows a faulted run that left damage. By default that is this command again. */
  recover?: string;
  /** A shell command that must exit 0 after that. */
  check?: string;
  /** Steps that must pass after each faulted run. */
  afterFault?: readonly Step[];
}

/** Runs a program, with no shell. */
export interface CmdStep extends CommandFields {
  argv: readonly string[];
}

/** Runs a script with `sh -c`. */
export interface ShellStep extends CommandFields {
  shell: string;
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

/** Checks a file's content or mode. */
export interface FileStep extends Named {
  file: string;
  content?: Matcher;
  mode?: number;
}

/** Checks the calls of a stub. */
export interface CalledStep extends Named {
  called: string;
  /** The exact arguments, or a matcher on them joined by spaces. */
  with?: readonly string[] | Matcher;
  /** What it read, for a stub with `readsStdin`. */
  stdin?: Matcher;
  /** How many such calls; at least one by default. */
  times?: number;
}

/** Checks the requests that a server got. */
interface RequestedStep extends Named {
  requested: string;
  /** A matcher on `METHOD /path`. */
  with?: Matcher;
  body?: Matcher;
  /** How many such requests; at least one by default. */
  times?: number;
}

/** Lets a background command end by itself, and checks how it does. */
interface WaitStep extends Named, Expectations {
  wait: string;
  timeoutSeconds?: number;
}

/** Signals a background command and checks how it ends. */
export interface StopStep extends Named, Expectations {
  stop: string;
  /** SIGTERM by default. */
  signal?: string;
  /** Signal its whole process group, as Ctrl-C does. */
  group?: boolean;
  timeoutSeconds?: number;
}

/** Sends the target one JSON line and checks its reply. */
export interface RequestStep extends Named {
  request: Readonly<Record<string, unknown>>;
  /** A subset of the reply. */
  reply?: unknown;
  timeoutSeconds?: number;
}

/** Among `afterFault` steps: checks what the faulted run printed, if it ended in this way. */
interface FaultedStep extends Named {
  faulted: "failed" | "succeeded" | "any";
  stdout?: Matcher;
  stderr?: Matcher;
  output?: Matcher;
}

/** Every kind of step. The compiler demands a syntax and a runner for each. */
export interface StepsByKind {
  command: CmdStep;
  pathExists: ExpectPathExists;
  pathAbsent: ExpectPathAbsent;
  write: WriteStep;
  file: FileStep;
  called: CalledStep;
  requested: RequestedStep;
  stop: StopStep;
  wait: WaitStep;
  request: RequestStep;
  faulted: FaultedStep;
  function: FuncStep;
}

/** The name of a kind of step. */
export type StepKind = keyof StepsByKind;

/** One step of a plan. */
export type Step = StepsByKind[StepKind] | ShellStep;
