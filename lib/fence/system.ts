// What the fence asks of the kernel. Deno's own file API keeps out of /dev and /proc, and knows only UTF-8 names.
import { Buffer } from "node:buffer";
import { ERRNO, errno, libc } from "../process/libc.ts";
import { byteText } from "../process/linux/byte_text.ts";
import { linux } from "../process/linux/syscalls.ts";
import { type Symbols, symbolsOf } from "../process/symbols.ts";

/** A path with one character for each of its bytes. The fence works on these, so that any name is judged rightly. */
export type BytePath = string;

const SYMBOLS = {
  statx: { name: "syscall", parameters: ["i64", "i64", "buffer", "i64", "i64", "buffer"], result: "i32" },
  openat2: { name: "syscall", parameters: ["i64", "i64", "buffer", "buffer", "i64"], result: "i32" },
  getxattr: { parameters: ["buffer", "buffer", "buffer", "usize"], result: "i32" },
  pwrite: { parameters: ["i32", "buffer", "usize", "u64"], result: "i32" },
  socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
  connect: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  waitForever: { name: "sem_wait", parameters: ["buffer"], result: "i32", nonblocking: true },
} as const;

/** More of Linux's calls. Elsewhere this module still loads, but nothing may call them. */
export const system: Symbols<typeof SYMBOLS> = symbolsOf(SYMBOLS);

const STATX = Deno.build.arch === "aarch64" ? 291n : 332n;
const CURRENT_FOLDER = -100n;
const NO_FOLLOW = 0x100n;
const BASICS_AND_BIRTH = 0xfffn;
const READ_ONLY_NO_INHERIT = 0o2000000;
const OPENAT2 = 437n;
/** A `struct open_how` with O_PATH, O_CLOEXEC and RESOLVE_NO_SYMLINKS. */
const WITHOUT_SYMLINKS = new BigUint64Array([0o12000000n, 0n, 4n]);
/** The same with O_WRONLY and O_DIRECTORY. No file can be opened so, which leaves nothing to close. */
const ONLY_LOOKING = new BigUint64Array([Deno.build.arch === "aarch64" ? 0o40001n : 0o200001n, 0n, 4n]);

const name = new Uint8Array(16384);
const answer = Buffer.from(new ArrayBuffer(4096));
const answerBytes = new Uint8Array(answer.buffer);
const answerPairs = new Uint16Array(answer.buffer);

/** Text as a `BytePath`. */
export function toBytes(text: string): BytePath {
  return Buffer.from(text).toString("latin1");
}

/** A `BytePath` as text. */
export function toText(path: BytePath): string {
  return Buffer.from(path, "latin1").toString();
}

/** A path as C wants it. It is valid until the next call. */
export function cPath(path: BytePath): Uint8Array<ArrayBuffer> {
  const length = Math.min(path.length, name.length - 1);
  for (let at = 0; at < length; at++) name[at] = path.charCodeAt(at);
  name[length] = 0;
  return name;
}

/** The target of a symlink, or else the error number: EINVAL for anything else that exists. */
export function linkTarget(path: BytePath): BytePath | number {
  const size = linux.readlink(cPath(path), answer, 4096n);
  return size < 0 ? errno() : byteText(answerBytes, 0, size);
}

/** 0 if a path exists and has no symlink, and else the error: ENOENT if it has none as far as it exists. */
export function errorWithoutSymlinks(path: BytePath): number {
  const descriptor = system.openat2(OPENAT2, CURRENT_FOLDER, cPath(path), WITHOUT_SYMLINKS, 24n);
  if (descriptor < 0) return errno();
  libc.close(descriptor);
  return 0;
}

/**
 * Whether a path certainly has no symlink, as far as it exists. This is one call where the above is two, but it cannot
 * tell what exists. The errors mean that the look-up ended at nothing, at a file or at a folder; a symlink gives ELOOP.
 */
export function hasNoSymlink(path: BytePath): boolean {
  const error = system.openat2(OPENAT2, CURRENT_FOLDER, cPath(path), ONLY_LOOKING, 24n) < 0 ? errno() : 0;
  return error === ERRNO.ENOENT || error === ERRNO.ENOTDIR || error === ERRNO.EISDIR;
}

/** What is at a path. */
interface Entry {
  isFolder: boolean;
  permissions: number;
  /** When it was last renamed or otherwise changed, in milliseconds. */
  changedAt: number;
  /** When it was made, where the file system records that. */
  bornAt?: number;
}

/** Files are stamped by a coarser clock than `Date.now()`. */
export const CLOCK_SLACK_MS = 20;

/** Puts a `struct statx` in `answer`, if the path exists. A last symlink is not followed. */
function readStatus(path: BytePath): boolean {
  return system.statx(STATX, CURRENT_FOLDER, cPath(path), NO_FOLLOW, BASICS_AND_BIRTH, answer) === 0;
}

/** Tells what is at a path from a later file of the same name, even one that got the same inode. */
export function identityOf(path: BytePath): string | undefined {
  if (!readStatus(path)) return undefined;

  // The inode is at byte 32, and the time of birth at 80. Most held calls come here, so nothing is formatted.
  const at = answerPairs;
  return String.fromCharCode(at[16], at[17], at[18], at[19], at[40], at[41], at[42], at[43], at[44], at[45]);
}

/** Looks at a path, without following a last symlink. */
export function entryOf(path: BytePath): Entry | undefined {
  if (!readStatus(path)) return undefined;

  // The mode is at byte 28, and the times of birth and change are at 80 and 96.
  const mode = answer.readUInt16LE(28);
  const timeAt = (at: number): number => Number(answer.readBigInt64LE(at)) * 1000 + answer.readUInt32LE(at + 8) / 1e6;
  return {
    isFolder: (mode & 0o170000) === 0o040000,
    permissions: mode & 0o7777,
    changedAt: timeAt(96),
    bornAt: timeAt(80) || undefined,
  };
}

/** The lines of a file under /proc, of any length, read only as far as they are wanted. None if it is not there. */
export function* linesOf(path: BytePath): Generator<string> {
  const descriptor = libc.open(cPath(path), READ_ONLY_NO_INHERIT);
  if (descriptor < 0) return;

  try {
    let rest = "";
    for (let size; (size = libc.read(descriptor, answer, 4096n)) > 0;) {
      const lines = (rest + answer.toString("latin1", 0, size)).split("\n");
      rest = lines.pop()!;
      yield* lines;
    }
  } finally {
    libc.close(descriptor);
  }
}

/** The kernel's name for the protocol of a socket, such as `TCPv6`; undefined if the descriptor is no socket. */
export function protocolOf(pid: number, descriptor: number): string | undefined {
  const attribute = Buffer.from("system.sockprotoname\0");
  const size = system.getxattr(cPath(`/proc/${pid}/fd/${descriptor}`), attribute, answer, 4096n);
  return size <= 0 ? undefined : answer.toString("latin1", 0, size - 1);
}
