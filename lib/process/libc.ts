import { type Symbols, symbolsOf } from "./symbols.ts";

const SYMBOLS = {
  read: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  write: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  open: { parameters: ["buffer", "i32"], result: "i32" },
  access: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  dup: { parameters: ["i32"], result: "i32" },
  dup2: { parameters: ["i32", "i32"], result: "i32" },
  ioctl: { parameters: ["i32", "usize", "buffer"], result: "i32" },
  getppid: { parameters: [], result: "i32" },
  errnoLocation: {
    name: Deno.build.os === "darwin" ? "__error" : "__errno_location",
    parameters: [],
    result: "pointer",
  },
} as const;

/** The POSIX calls that Deno lacks. They keep working after a lane gives up its FFI permission. */
export const libc: Symbols<typeof SYMBOLS> = symbolsOf(SYMBOLS);

const errnoCell = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(libc.errnoLocation()!, 4));
const encoder = new TextEncoder();

/** The error numbers that badguys tells apart or injects. Those above 34 are Linux's. */
export const ERRNO = {
  EPERM: 1,
  ENOENT: 2,
  ESRCH: 3,
  EINTR: 4,
  EIO: 5,
  EBADF: 9,
  EAGAIN: 11,
  EACCES: 13,
  EFAULT: 14,
  EEXIST: 17,
  EXDEV: 18,
  ENOTDIR: 20,
  EISDIR: 21,
  EINVAL: 22,
  ENOSPC: 28,
  ENAMETOOLONG: 36,
  ENOSYS: 38,
  ENOTEMPTY: 39,
  ELOOP: 40,
  EADDRINUSE: 98,
  ENETUNREACH: 101,
  ECONNRESET: 104,
  ECONNREFUSED: 111,
} as const;

/** Why this thread's last call failed. */
export function errno(): number {
  return errnoCell[0];
}

/** Text as C wants it. */
export function cString(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(`${text}\0`);
}
