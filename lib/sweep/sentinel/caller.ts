// Reaches into a process that waits in a held call: its descriptors and its memory.
import { cString, libc } from "../../process/libc.ts";
import { readProcFile } from "../../process/linux/procfs.ts";
import { type Symbols, symbolsOf } from "../../process/symbols.ts";

const SYMBOLS = {
  syscall: { parameters: ["i64", "i64", "i64", "i64"], result: "i32" },
  pread: { parameters: ["i32", "buffer", "usize", "u64"], result: "i32" },
  pwrite: { parameters: ["i32", "buffer", "usize", "u64"], result: "i32" },
  sendfile: { parameters: ["i32", "i32", "buffer", "usize"], result: "i32" },
  copy_file_range: { parameters: ["i32", "buffer", "i32", "buffer", "usize", "u32"], result: "i32" },
  getsockopt: { parameters: ["i32", "i32", "i32", "buffer", "buffer"], result: "i32" },
} as const;

/** The C functions that faults need. Elsewhere than on Linux nothing may call them. */
export const native: Symbols<typeof SYMBOLS> = symbolsOf(SYMBOLS);

const PIDFD_OPEN = 434n;
const PIDFD_GETFD = 438n;
const READ_WRITE_NO_INHERIT = 0o2000002;

/** This system does not let the sweep do what a fault needs. */
export class Obstacle extends Error {}

/** The process that a thread belongs to. */
export function processOf(thread: number): number {
  return Number(readProcFile(`/proc/${thread}/status`)?.match(/^Tgid:\s*(\d+)/m)?.[1] ?? thread);
}

function closing<T>(descriptor: number, obstacle: string, use: (descriptor: number) => T): T {
  if (descriptor < 0) throw new Obstacle(obstacle);
  try {
    return use(descriptor);
  } finally {
    libc.close(descriptor);
  }
}

/** Lends out a copy of a thread's descriptor. It shares its offset with the original. */
export function withBorrowed<T>(thread: number, descriptor: number, use: (copy: number) => T): T {
  const obstacle = "it needs pidfd_getfd, from Linux 5.6, which a container allows only with SYS_PTRACE";
  const handle = native.syscall(PIDFD_OPEN, BigInt(processOf(thread)), 0n, 0n);
  return closing(handle, obstacle, () => {
    const copy = native.syscall(PIDFD_GETFD, BigInt(handle), BigInt(descriptor), 0n);
    return closing(copy, obstacle, use);
  });
}

/** Lends out a thread's memory as a file. Even code can be overwritten through it, in that process alone. */
export function withMemory<T>(thread: number, use: (memory: number) => T): T {
  const memory = libc.open(cString(`/proc/${thread}/mem`), READ_WRITE_NO_INHERIT);
  return closing(memory, "it cannot open the memory of the command's processes", use);
}

/** The offset and the open flags of a thread's descriptor. */
export function descriptorInfo(thread: number, descriptor: number): { offset: number; flags: number } {
  const text = readProcFile(`/proc/${thread}/fdinfo/${descriptor}`) ?? "";
  return {
    offset: Number(text.match(/^pos:\s*(\d+)/m)?.[1] ?? 0),
    flags: parseInt(text.match(/^flags:\s*(\d+)/m)?.[1] ?? "0", 8),
  };
}
