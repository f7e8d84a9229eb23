import { basename, dirname } from "node:path";
import { attempt, isWithin } from "../base/files.ts";
import { asInt, EXEC_CALLS, pathSeenBy } from "../process/linux/exec_call.ts";
import { readLink } from "../process/linux/procfs.ts";
import { RemoteMemory } from "../process/linux/remote_memory.ts";
import { ARCH, type HeldCall, type Watchlist } from "../process/linux/seccomp.ts";
import type { Operation } from "./points.ts";

/** Which arguments of a system call say what it works on. */
interface Shape {
  operation: Exclude<Operation, "spawn">;
  /** Its number on x86-64, and on arm64 if it exists there. */
  numbers: [number, number?];
  fd?: number;
  path?: number;
  /** The open folder that `path` is relative to. */
  folder?: number;
  /** For an open: its flags, or a structure that starts with them. `creat` has neither. */
  opens?: { flags?: number; how?: number };
}

const SHAPES: Readonly<Record<string, Shape>> = {
  write: { operation: "write", numbers: [1, 64], fd: 0 },
  pwrite64: { operation: "write", numbers: [18, 68], fd: 0 },
  writev: { operation: "write", numbers: [20, 66], fd: 0 },
  pwritev: { operation: "write", numbers: [296, 70], fd: 0 },
  pwritev2: { operation: "write", numbers: [328, 287], fd: 0 },
  sendfile: { operation: "write", numbers: [40, 71], fd: 0 },
  fallocate: { operation: "write", numbers: [285, 47], fd: 0 },
  splice: { operation: "write", numbers: [275, 76], fd: 2 },
  copy_file_range: { operation: "write", numbers: [326, 285], fd: 2 },
  fsync: { operation: "sync", numbers: [74, 82], fd: 0 },
  fdatasync: { operation: "sync", numbers: [75, 83], fd: 0 },
  rename: { operation: "rename", numbers: [82], path: 1 },
  renameat: { operation: "rename", numbers: [264, 38], folder: 2, path: 3 },
  renameat2: { operation: "rename", numbers: [316, 276], folder: 2, path: 3 },
  creat: { operation: "create", numbers: [85], path: 0, opens: {} },
  open: { operation: "create", numbers: [2], path: 0, opens: { flags: 1 } },
  openat: { operation: "create", numbers: [257, 56], folder: 0, path: 1, opens: { flags: 2 } },
  openat2: { operation: "create", numbers: [437, 437], folder: 0, path: 1, opens: { how: 2 } },
  mkdir: { operation: "create", numbers: [83], path: 0 },
  mkdirat: { operation: "create", numbers: [258, 34], folder: 0, path: 1 },
  link: { operation: "create", numbers: [86], path: 1 },
  linkat: { operation: "create", numbers: [265, 37], folder: 2, path: 3 },
  symlink: { operation: "create", numbers: [88], path: 1 },
  symlinkat: { operation: "create", numbers: [266, 36], folder: 1, path: 2 },
};

const CREATING_FLAGS = 0o100n | 0o20000000n; // O_CREAT | __O_TMPFILE
const IS_ARM = Deno.build.arch === "aarch64";
const NATIVE = IS_ARM ? ARCH.aarch64 : ARCH.x86_64;

const BY_NUMBER = new Map(
  Object.values(SHAPES).flatMap((shape) => {
    const number = shape.numbers[IS_ARM ? 1 : 0];
    return number === undefined ? [] : [[number, shape] as const];
  }),
);

/** What a sweep's lane holds: every exec, and the ways in which native programs write. */
export const SWEEP_CALLS: Watchlist = new Map(
  [...EXEC_CALLS].map(([arch, execs]) => [arch, arch === NATIVE ? [...execs, ...BY_NUMBER.keys()] : execs]),
);

/** A change to a file in scratch. */
export interface DiskCall {
  operation: Operation;
  /** Relative to scratch. */
  subject: string;
  /** What a failing disk would answer: a full one refuses only what takes room. */
  error: "ENOSPC" | "EIO";
}

function isCreating({ opens }: Shape, { pid, args }: HeldCall): boolean {
  if (opens?.flags !== undefined) return (args[opens.flags] & CREATING_FLAGS) !== 0n;
  return opens?.how === undefined || (new RemoteMemory(pid).word(args[opens.how]) & CREATING_FLAGS) !== 0n;
}

/** With symlinks resolved, so that one which leads out of scratch takes no fault along. */
function realPathOf(shape: Shape, { pid, args }: HeldCall): string | undefined {
  if (shape.fd !== undefined) return readLink(`/proc/${pid}/fd/${asInt(args[shape.fd])}`)?.replace(/ \(deleted\)$/, "");
  const folder = shape.folder === undefined ? undefined : asInt(args[shape.folder]);
  let path = pathSeenBy(pid, new RemoteMemory(pid).string(args[shape.path!]), folder);
  for (let hops = 0, target; shape.opens && hops < 40 && (target = readLink(path)) !== undefined; hops++) {
    path = target.startsWith("/") ? target : `${dirname(path)}/${target}`;
  }
  return attempt(() => `${Deno.realPathSync(dirname(path))}/${basename(path)}`.replace(/\/\.$/, ""));
}

/** Reads a held call as a change to a file in scratch, if it is one that a failing disk could refuse. */
export function readDiskCall(call: HeldCall, scratch: string): DiskCall | undefined {
  const shape = call.arch === NATIVE ? BY_NUMBER.get(call.number) : undefined;
  if (!shape || !isCreating(shape, call)) return undefined;
  const path = realPathOf(shape, call);
  if (path === undefined || !isWithin(path, scratch)) return undefined;
  const { operation } = shape;
  const existing = attempt(() => Deno.lstatSync(path));
  // A FIFO holds no data, and making a folder or a link that exists fails before it reaches the disk.
  if (existing?.isFifo || (existing && operation === "create" && !shape.opens)) return undefined;
  const takesRoom = operation === "write" || (operation === "create" && !existing?.isFile);
  return { operation, subject: path.slice(scratch.length + 1) || ".", error: takesRoom ? "ENOSPC" : "EIO" };
}
