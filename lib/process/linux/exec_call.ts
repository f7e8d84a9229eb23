import { readLink } from "./procfs.ts";
import { RemoteMemory } from "./remote_memory.ts";
import { ARCH, type HeldCall, type Watchlist } from "./seccomp.ts";

const X32 = 0x40000000;
const CURRENT_FOLDER = -100; // AT_FDCWD

/** `execve` and `execveat`, in pairs, for each kind of program that a machine can run. */
export function execCallsOn(machine: typeof Deno.build.arch): Watchlist {
  return new Map<number, number[]>(
    machine === "aarch64"
      ? [[ARCH.aarch64, [221, 281]], [ARCH.arm, [11, 387]]]
      : [[ARCH.x86_64, [59, 322, X32 | 520, X32 | 545]], [ARCH.i386, [11, 358]]],
  );
}

/** Those of this machine. */
export const EXEC_CALLS: Watchlist = execCallsOn(Deno.build.arch);

/** A program that a process is about to become. */
export interface ExecCall {
  pid: number;
  /** Absolute. It need not exist: `execvp` tries each folder of PATH in turn. */
  path: string;
  argv(): string[];
}

/** A path as another process means it: relative to one of its open folders, or with its own /proc/self. */
export function pathSeenBy(pid: number, path: string, folder: number = CURRENT_FOLDER): string {
  if (path.startsWith("/")) {
    return path.replace(/^\/proc\/self\//, `/proc/${pid}/`).replace(/^\/dev\/fd\//, `/proc/${pid}/fd/`);
  }
  const link = folder === CURRENT_FOLDER ? `/proc/${pid}/cwd` : `/proc/${pid}/fd/${folder}`;
  const base = readLink(link) ?? link;
  return path === "" ? base : `${base}/${path}`;
}

/** An argument that C declares as `int`. */
export function asInt(argument: bigint): number {
  return Number(BigInt.asIntN(32, argument));
}

/** Reads a held call as an exec, if it is one. */
export function readExecCall(call: HeldCall): ExecCall | undefined {
  const index = EXEC_CALLS.get(call.arch)?.indexOf(call.number) ?? -1;
  if (index < 0) return undefined;
  const { pid, args } = call;
  const isWide = (call.arch === ARCH.x86_64 || call.arch === ARCH.aarch64) && (call.number & X32) === 0;
  const memory = new RemoteMemory(pid, isWide ? 8 : 4);
  const shift = index % 2;
  let argv: string[] | undefined;
  return {
    pid,
    path: pathSeenBy(pid, memory.string(args[shift]), shift ? asInt(args[0]) : CURRENT_FOLDER),
    argv: () => argv ??= memory.strings(args[shift + 1]),
  };
}
