// The calls that only `badguys exec` needs, and Deno lacks.
import { hasProcfs, readProcFile } from "../process/linux/procfs.ts";
import { type Symbols, symbolsOf } from "../process/symbols.ts";

const SYMBOLS = {
  socketpair: { parameters: ["i32", "i32", "i32", "buffer"], result: "i32" },
  recv: { parameters: ["i32", "buffer", "usize", "i32"], result: "i32" },
  recvLater: { name: "recv", parameters: ["i32", "buffer", "usize", "i32"], result: "i32", nonblocking: true },
  sigaction: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  signal: { parameters: ["i32", "usize"], result: "usize" },
  raise: { parameters: ["i32"], result: "i32" },
  setsid: { parameters: [], result: "i32" },
  getpgid: { parameters: ["i32"], result: "i32" },
  waitpid: { parameters: ["i32", "buffer", "i32"], result: "i32" },
  posix_spawn: { parameters: ["buffer", "buffer", "pointer", "pointer", "buffer", "pointer"], result: "i32" },
  strerror: { parameters: ["i32"], result: "pointer" },
  prlimit: { parameters: ["i32", "i32", "buffer", "buffer"], result: "i32", optional: true },
  getRobustList: { name: "syscall", parameters: ["i64", "i64", "buffer", "buffer"], result: "i32" },
  environ: { type: "pointer" },
  /** The address of a function that does no harm as a signal's handler. */
  idleHandler: { name: "getpid", type: "pointer" },
} as const;

/** They are POSIX, but for `prlimit` and `getRobustList`, which only Linux has. */
export const posix: Symbols<typeof SYMBOLS> = symbolsOf(SYMBOLS);

/** The two actions for a signal that need no handler. */
export const SIGNAL_ACTION = { default: 0n, ignore: 1n } as const;

/** ENOEXEC: the kernel does not know how to run the file. */
export const NOT_A_BINARY = 8;

/** What an error number means, in the system's words. */
export function describeErrno(number: number): string {
  return Deno.UnsafePointerView.getCString(posix.strerror(number)!);
}

/** Whether a process is stopped at this moment. */
export function isStopped(pid: number): boolean {
  if (hasProcfs()) return /^State:\s+T/m.test(readProcFile(`/proc/${pid}/status`) ?? "");

  const { stdout } = new Deno.Command("/bin/ps", { args: ["-o", "stat=", "-p", String(pid)] }).outputSync();
  return new TextDecoder().decode(stdout).trim().startsWith("T");
}
