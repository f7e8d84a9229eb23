import { basename, dirname } from "node:path";
import { attempt, isWithin } from "../../base/files.ts";
import { type CallName, CALLS } from "../../process/linux/call_table.ts";
import { EXEC_CALLS } from "../../process/linux/exec_call.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { asInt, type HeldCall, readOpenFlags, readPath } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import type { Operation } from "../points.ts";

/** What each call that needs the disk does. */
const OPERATIONS: Readonly<Partial<Record<CallName, Operation>>> = {
  write: "write",
  pwrite64: "write",
  writev: "write",
  pwritev: "write",
  pwritev2: "write",
  sendfile: "write",
  fallocate: "write",
  splice: "write",
  copy_file_range: "write",
  fsync: "sync",
  fdatasync: "sync",
  rename: "rename",
  renameat: "rename",
  renameat2: "rename",
  creat: "create",
  open: "create",
  openat: "create",
  openat2: "create",
  mkdir: "create",
  mkdirat: "create",
  link: "create",
  linkat: "create",
  symlink: "create",
  symlinkat: "create",
};

/** Unlike the other calls that create, these follow a symlink, and accept a file that exists. */
const OPENS: ReadonlySet<CallName> = new Set(["creat", "open", "openat", "openat2"]);
const CREATING_FLAGS = 0o100n | 0o20000000n; // O_CREAT | __O_TMPFILE
const MOST_SYMLINKS = 40;

/** What a sweep's lane holds: every exec, and the ways in which programs write. */
export const SWEEP_CALLS: Watchlist = [
  ...EXEC_CALLS,
  ...(Object.keys(OPERATIONS) as CallName[]).map((name) => ({ name })),
];

/** A change to a file in scratch. */
export interface DiskCall {
  operation: Operation;
  /** Relative to scratch. */
  subject: string;
  /** What a failing disk would answer: a full one refuses only what takes room. */
  error: "ENOSPC" | "EIO";
}

function opensWithoutCreating(call: HeldCall): boolean {
  const flags = readOpenFlags(call);
  return flags !== undefined && (flags & CREATING_FLAGS) === 0n;
}

/** Where a chain of symlinks ends. Nothing need be there. */
function followLinks(path: string): string {
  for (let hops = 0; hops < MOST_SYMLINKS; hops++) {
    const target = readLink(path);
    if (target === undefined) break;
    path = target.startsWith("/") ? target : `${dirname(path)}/${target}`;
  }
  return path;
}

/** Symlinks are resolved, so that a file outside scratch gets no fault through a link inside it. */
function realPathOf(call: HeldCall): string | undefined {
  const { descriptor, target } = CALLS[call.name];
  if (descriptor !== undefined) {
    return readLink(`/proc/${call.pid}/fd/${asInt(call.args[descriptor])}`)?.replace(/ \(deleted\)$/, "");
  }

  const named = readPath(call, target!);
  const path = OPENS.has(call.name) ? followLinks(named) : named;
  return attempt(() => `${Deno.realPathSync(dirname(path))}/${basename(path)}`.replace(/\/\.$/, ""));
}

/** Reads a held call as a change to a file in scratch, if it is one that a failing disk could refuse. */
export function readDiskCall(call: HeldCall, scratch: string): DiskCall | undefined {
  const operation = OPERATIONS[call.name];
  if (!operation || opensWithoutCreating(call)) return undefined;

  const path = realPathOf(call);
  if (path === undefined || !isWithin(path, scratch)) return undefined;

  // A FIFO holds no data, and making a folder or a link that exists fails before it reaches the disk.
  const existing = attempt(() => Deno.lstatSync(path));
  if (existing?.isFifo || (existing && operation === "create" && !OPENS.has(call.name))) return undefined;

  const takesRoom = operation === "write" || (operation === "create" && !existing?.isFile);
  return { operation, subject: path.slice(scratch.length + 1) || ".", error: takesRoom ? "ENOSPC" : "EIO" };
}
