import { type Symbols, symbolsOf } from "../symbols.ts";

const SYMBOLS = {
  prctl: { parameters: ["i32", "usize", "usize", "usize", "usize"], result: "i32" },
  syscall: { parameters: ["i64", "i64", "buffer", "i64"], result: "i32" },
  seccomp: { name: "syscall", parameters: ["i64", "i64", "i64", "buffer"], result: "i32" },
  ioctlValue: { name: "ioctl", parameters: ["i32", "usize", "usize"], result: "i32" },
  readlink: { parameters: ["buffer", "buffer", "usize"], result: "i32" },
  mkdirat: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  unlinkat: { parameters: ["i32", "buffer", "i32"], result: "i32" },
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
  waitid: { parameters: ["i32", "i32", "buffer", "i32"], result: "i32" },
  waitpid: { parameters: ["i32", "buffer", "i32"], result: "i32" },
  getpgid: { parameters: ["i32"], result: "i32" },
  setpgid: { parameters: ["i32", "i32"], result: "i32" },
  process_vm_readv: { parameters: ["i32", "buffer", "usize", "buffer", "usize", "usize"], result: "i32" },
} as const;

/** Linux's own calls. Elsewhere this module still loads, but nothing may call them. */
export const linux: Symbols<typeof SYMBOLS> = symbolsOf(SYMBOLS);

/** The calls that older C libraries have no function for. */
export const SYSCALL: Readonly<Record<"seccomp" | "getdents64", bigint>> = Deno.build.arch === "aarch64"
  ? { seccomp: 277n, getdents64: 61n }
  : { seccomp: 317n, getdents64: 217n };
