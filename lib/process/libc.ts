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

/** The file name of the C library. */
export const LIBC_NAME: string = Deno.build.os === "darwin" ? "libSystem.B.dylib" : "libc.so.6";

/** The POSIX calls that Deno lacks. They keep working after a lane gives up its FFI permission. */
export const libc: Deno.DynamicLibrary<typeof SYMBOLS>["symbols"] = Deno.dlopen(LIBC_NAME, SYMBOLS).symbols;

const errnoCell = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(libc.errnoLocation()!, 4));
const encoder = new TextEncoder();

/** The error numbers that badguys tells apart or injects. These are the same on Linux and macOS. */
export const ERRNO = { EPERM: 1, ENOENT: 2, ESRCH: 3, EINTR: 4, EIO: 5, EFAULT: 14, ENOSPC: 28 } as const;

/** Why this thread's last call failed. */
export function errno(): number {
  return errnoCell[0];
}

/** Text as C wants it. */
export function cString(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(`${text}\0`);
}
