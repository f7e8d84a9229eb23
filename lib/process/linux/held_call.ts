// A system call that waits for a decision, and how to read its arguments.
import type { ERRNO } from "../libc.ts";
import { type Abi, ABIS, type CallName, CALLS, type PathArguments } from "./call_table.ts";
import { readLink } from "./procfs.ts";
import { RemoteMemory } from "./remote_memory.ts";

const CURRENT_FOLDER = -100; // AT_FDCWD

/** Two views of one number. Going through them is quicker than arithmetic on a bigint. */
const wide = new BigUint64Array(1);
const narrow = new Int32Array(wide.buffer);

/** A system call that waits for an answer. */
export interface HeldCall {
  /** The calling thread. */
  pid: number;
  name: CallName;
  abi: Abi;
  args: BigUint64Array;
}

/** What a call gets in place of being carried out: an error, or a return value. */
export type CallAnswer = { error: typeof ERRNO[keyof typeof ERRNO] } | { returns: number };

/** Decides on a held call. Undefined lets it go ahead. */
export type CallDecider = (call: HeldCall) => CallAnswer | undefined;

/** An argument that C declares as `int`. */
export function asInt(argument: bigint): number {
  wide[0] = argument;
  return narrow[0];
}

/** The memory that a call's pointers point into. Reading it can throw `UnreadableMemory`. */
export function memoryOf({ pid, abi }: HeldCall): RemoteMemory {
  return new RemoteMemory(pid, ABIS[abi].pointerSize);
}

/** A path as another process means it: relative to one of its open folders, or with its own /proc/self. */
export function pathSeenBy(pid: number, path: string, folder: number = CURRENT_FOLDER): string {
  if (path.startsWith("/")) {
    if (path.startsWith("/proc/self/")) return `/proc/${pid}${path.slice("/proc/self".length)}`;
    return path.startsWith("/dev/fd/") ? `/proc/${pid}${path.slice("/dev".length)}` : path;
  }
  const link = folder === CURRENT_FOLDER ? `/proc/${pid}/cwd` : `/proc/${pid}/fd/${folder}`;
  const base = readLink(link) ?? link;
  return path === "" ? base : `${base}/${path}`;
}

/** The absolute path that some arguments of a call name. Symlinks in it are left as they are. */
export function readPath(call: HeldCall, at: PathArguments, memory: RemoteMemory = memoryOf(call)): string {
  const folder = at.folder === undefined ? CURRENT_FOLDER : asInt(call.args[at.folder]);
  return pathSeenBy(call.pid, memory.string(call.args[at.path]), folder);
}

/** The flags of an open; undefined for a call that takes none. */
export function readOpenFlags(call: HeldCall): bigint | undefined {
  const { openFlags, openHow } = CALLS[call.name];
  if (openFlags !== undefined) return call.args[openFlags];
  if (openHow !== undefined) return memoryOf(call).word(call.args[openHow]);
  return undefined;
}
