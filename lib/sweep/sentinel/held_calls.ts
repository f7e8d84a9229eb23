// Which system calls a sweep's lane holds, and what each of them does.
import type { CallName } from "../../process/linux/call_table.ts";
import { EXEC_CALLS } from "../../process/linux/exec_call.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import type { Operation } from "../points.ts";

/** The calls on files. An open may turn out to be a `create`, a `truncate`, or nothing of interest. */
const FILE_CALLS: Readonly<Partial<Record<Operation, readonly CallName[]>>> = {
  write: ["write", "pwrite64", "writev", "pwritev", "pwritev2", "sendfile", "fallocate", "splice", "copy_file_range"],
  sync: ["fsync", "fdatasync"],
  rename: ["rename", "renameat", "renameat2"],
  create: ["mkdir", "mkdirat", "link", "linkat", "symlink", "symlinkat"],
  open: ["creat", "open", "openat", "openat2"],
  read: ["read", "pread64", "readv", "preadv", "preadv2"],
  delete: ["unlink", "unlinkat", "rmdir"],
  truncate: ["truncate", "ftruncate"],
  chmod: ["chmod", "fchmod", "fchmodat", "fchmodat2"],
};

/** What each call on a file does. */
export const OPERATION_OF: ReadonlyMap<CallName, Operation> = new Map(
  Object.entries(FILE_CALLS).flatMap(([operation, names]) => names.map((name) => [name, operation as Operation])),
);

/** The calls that take data from a descriptor, and which argument that is. */
export const READS_FROM: Readonly<Partial<Record<CallName, number>>> = {
  read: 0,
  pread64: 0,
  readv: 0,
  preadv: 0,
  preadv2: 0,
  recvfrom: 0,
  recvmsg: 0,
  sendfile: 1,
  splice: 0,
  copy_file_range: 0,
};

const OTHER_CALLS: readonly CallName[] = ["connect", "recvfrom", "recvmsg", "sync", "syncfs"];

/** All that a sweep's lane holds. */
export const SWEEP_CALLS: Watchlist = [
  ...EXEC_CALLS,
  ...[...OPERATION_OF.keys(), ...OTHER_CALLS].map((name) => ({ name })),
];
