// Deno's own file API refuses /proc without -A, so this goes through libc.
import type { ProcessInfo } from "../family.ts";
import { libc } from "../libc.ts";
import { linux, SYSCALL } from "./syscalls.ts";

const READ_ONLY_NO_INHERIT = 0o2000000; // O_RDONLY | O_CLOEXEC
const SIGKILL_BIT = 0x100;
const buffer = new Uint8Array(65536);
const decoder = new TextDecoder();
const encoder = new TextEncoder();
/** Longer than any path that the kernel takes, so one that is cut short fails as it would have. */
const name = new Uint8Array(8192);

/** A path as C wants it, until the next call. A new buffer for each would cost more than the system call. */
function cName(path: string): Uint8Array<ArrayBuffer> {
  name[Math.min(encoder.encodeInto(path, name).written, name.length - 1)] = 0;
  return name;
}

function withOpen<T>(path: string, use: (descriptor: number) => T): T | undefined {
  const descriptor = libc.open(cName(path), READ_ONLY_NO_INHERIT);
  if (descriptor < 0) return undefined;
  try {
    return use(descriptor);
  } finally {
    libc.close(descriptor);
  }
}

/** Up to 64 KB of a file under /proc; undefined if it is gone. */
export function readProcFile(path: string): string | undefined {
  return withOpen(path, (descriptor) => {
    const size = libc.read(descriptor, buffer, BigInt(buffer.length));
    return size < 0 ? undefined : decoder.decode(buffer.subarray(0, size));
  });
}

/** All of a file under /proc that comes in pieces, such as `maps`. */
export function readLongProcFile(path: string): string {
  let text = "";
  withOpen(path, (descriptor) => {
    let size: number;
    while ((size = libc.read(descriptor, buffer, BigInt(buffer.length))) > 0) {
      text += decoder.decode(buffer.subarray(0, size));
    }
  });
  return text;
}

/** The target of a symlink anywhere, /proc included; undefined if it is none. */
export function readLink(path: string): string | undefined {
  const size = linux.readlink(cName(path), buffer, 4096n);
  return size < 0 ? undefined : decoder.decode(buffer.subarray(0, size));
}

/** The names in a folder anywhere, /proc and /dev included, with one character for each byte. */
export function listNames(folder: Uint8Array<ArrayBuffer>): string[] {
  const descriptor = libc.open(folder, READ_ONLY_NO_INHERIT);
  if (descriptor < 0) return [];

  const view = new DataView(buffer.buffer);
  const names: string[] = [];
  let size: number;
  while ((size = linux.syscall(SYSCALL.getdents64, BigInt(descriptor), buffer, BigInt(buffer.length))) > 0) {
    // struct linux_dirent64 has its length at byte 16 and its name from byte 19.
    for (let at = 0; at < size; at += view.getUint16(at + 16, true)) {
      names.push(String.fromCharCode(...buffer.subarray(at + 19, buffer.indexOf(0, at + 19))));
    }
  }
  libc.close(descriptor);
  return names.filter((name) => name !== "." && name !== "..");
}

/** The entries of a folder under /proc that are numbers above 0. */
export function listNumbers(folder: string): number[] {
  return listNames(cName(folder)).map(Number).filter((number) => number > 0);
}

/** The fields of /proc/PID/stat from the third on. The name before them may itself hold spaces and brackets. */
function statusFields(pid: number): string[] | undefined {
  const stat = readProcFile(`/proc/${pid}/stat`);
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ") : undefined;
}

/** Where a process's code, stack, data, heap, arguments and variables begin. A fork keeps these; an exec sets them. */
export function memoryLayoutOf(pid: number): string | undefined {
  const fields = statusFields(pid);
  // proc(5) numbers these 26 to 28, and 45 to 51.
  return fields && [...fields.slice(23, 26), ...fields.slice(42, 49)].join();
}

/** One process, if it exists. */
export function processInfo(pid: number): ProcessInfo | undefined {
  const fields = statusFields(pid);
  if (!fields) return undefined;
  // A process whose first thread has ended shows as a zombie while its other threads run on.
  const zombie = (fields[0] === "Z" || fields[0] === "X") && Number(fields[17]) <= 1;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), session: Number(fields[3]), zombie };
}

/** Whether a fatal signal is on its way to a thread. The kernel marks that with a pending SIGKILL. */
export function isDying(thread: number): boolean {
  const pending = readProcFile(`/proc/${thread}/status`)?.match(/^SigPnd:\s*\w*(\w{3})$/m)?.[1] ?? "0";
  return (parseInt(pending, 16) & SIGKILL_BIT) !== 0;
}

/** Every process on the machine. */
export function allProcesses(): ProcessInfo[] {
  // Read from the newest, which is the likeliest to be gone soon.
  return listNumbers("/proc").reverse().flatMap((pid) => processInfo(pid) ?? []).reverse();
}

/** The processes for which this one holds a pidfd, as Deno does for each child that it has yet to collect. */
export function watchedPids(): number[] {
  return listNumbers("/proc/self/fdinfo").flatMap((descriptor) => {
    const pid = readProcFile(`/proc/self/fdinfo/${descriptor}`)?.match(/^Pid:\s+(\d+)/m)?.[1];
    return pid === undefined ? [] : Number(pid);
  });
}

/** The children of this process's main thread, which include any that it had before its exec. */
export function childPids(): number[] {
  const listed = readProcFile(`/proc/self/task/${Deno.pid}/children`);
  if (listed !== undefined) return listed.split(" ").filter(Boolean).map(Number);
  return allProcesses().filter(({ parent }) => parent === Deno.pid).map(({ pid }) => pid);
}

/** The arguments of a process, or its bare name when it has none to show. */
export function commandOf(pid: number): string[] {
  const line = readProcFile(`/proc/${pid}/cmdline`)?.replace(/\0+$/, "");
  return line ? line.split("\0") : [readProcFile(`/proc/${pid}/comm`)?.trim() ?? "(gone)"];
}

/** Whether /proc is there, and is that of this process's own pid namespace. */
export function hasProcfs(): boolean {
  return Deno.build.os === "linux" && readLink("/proc/self") === String(Deno.pid);
}
