import { type Place, resolvePath } from "../fence/files/resolve.ts";
import { CALLS } from "../process/linux/call_table.ts";
import { readExecCall } from "../process/linux/exec_call.ts";
import { asInt, type HeldCall, memoryOf } from "../process/linux/held_call.ts";

/** A program that a process is about to become. Its arguments and variables are read only if they are asked for. */
export interface Start {
  pid: number;
  /** Absolute. It need not exist: `execvp` tries each folder of PATH in turn. */
  path: string;
  argv(): string[];
  /** Where the path leads for that process, whatever bytes it has. This is slow. */
  place(): Place;
  variable(name: string): string | undefined;
}

/** The value of a variable in a list of `NAME=value`. */
export function variableIn(entries: readonly string[], name: string): string | undefined {
  const prefix = `${name}=`;
  return entries.find((entry) => entry.startsWith(prefix))?.slice(prefix.length);
}

function placeOf(call: HeldCall): Place {
  const { path, folder } = CALLS[call.name].target!;
  const name = memoryOf(call).byteString(call.args[path]);
  return resolvePath(call.pid, name, true, folder === undefined ? undefined : asInt(call.args[folder]));
}

/** Reads a held call as the start of a program, if it is one. */
export function readStart(call: HeldCall): Start | undefined {
  const exec = readExecCall(call);
  if (!exec) return undefined;

  // In both exec calls, the environment is the argument after argv.
  const argvAt = CALLS[call.name].argv!;
  let entries: string[] | undefined;
  return {
    pid: exec.pid,
    path: exec.path,
    argv: exec.argv,
    place: () => placeOf(call),
    variable: (name) => variableIn(entries ??= memoryOf(call).strings(call.args[argvAt + 1]), name),
  };
}
