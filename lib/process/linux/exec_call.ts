import { CALLS } from "./call_table.ts";
import type { Watchlist } from "./filter.ts";
import { type HeldCall, memoryOf, readPath } from "./held_call.ts";

/** The calls that start a program. */
export const EXEC_CALLS: Watchlist = [{ name: "execve" }, { name: "execveat" }];

/** A program that a process is about to become. */
export interface ExecCall {
  pid: number;
  /** Absolute. It need not exist: `execvp` tries each folder of PATH in turn. */
  path: string;
  argv(): string[];
}

/** Reads a held call as an exec, if it is one. */
export function readExecCall(call: HeldCall): ExecCall | undefined {
  const { target, argv: argvAt } = CALLS[call.name];
  if (target === undefined || argvAt === undefined) return undefined;

  const memory = memoryOf(call);
  let argv: string[] | undefined;
  return {
    pid: call.pid,
    path: readPath(call, target, memory),
    argv: () => argv ??= memory.strings(call.args[argvAt]),
  };
}
