// What the two processes of `badguys exec` say to each other.
// The front is the one that the user starts. Its child, the keeper, starts the command and guards it.
import type { Problem } from "../base/problem.ts";
import type { SafetyConfig } from "../config/types.ts";
import type { Ownership } from "../fence/settings.ts";
import type { PolicySpec } from "../safety/policy.ts";

/** The keeper's first message: what to run, and under which guards. */
export interface Orders {
  argv: string[];
  cwd: string;
  frontPid: number;
  /** The command starts out ignoring these, as it would have without badguys. */
  ignoredSignals: number[];
  /** The top of the git work tree, if the command runs in one. */
  repo?: string;
  ownership: Ownership;
  policy: PolicySpec;
  safety: SafetyConfig;
  killGraceSeconds: number;
  timeoutSeconds?: number;
}

/** The signals that the front passes on to the command. */
export const PASSED_ON = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTERM",
  "SIGUSR1",
  "SIGUSR2",
  "SIGALRM",
  "SIGTSTP",
] as const;

/** Every later message to the keeper: a signal that the front got. */
export interface SignalNotice {
  signal: Deno.Signal;
  /** It went to the whole process group, as Ctrl-C does. */
  wasSentToGroup: boolean;
}

/** A problem, and the test of the wrapped suite that caused it, if that can be told. */
export interface NamedProblem extends Problem {
  test?: string;
}

/** How a run went. Nothing that the command started is still running. */
export interface ExecResult {
  /** The command's own, or 128+n after signal n. */
  exitCode: number;
  /** The number of the signal that ended the command, if one did. */
  signal?: number;
  problems: NamedProblem[];
  /** What would be problems, if the fence were not only reporting. */
  notes: NamedProblem[];
}

/** What the keeper says. */
export type KeeperMessage =
  | { type: "starting" }
  | { type: "stopped"; pid: number; signal: number }
  | { type: "refused"; message: string; fix: string }
  | { type: "finished"; result: ExecResult };
