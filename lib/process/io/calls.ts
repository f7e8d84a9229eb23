// The C calls behind terminals, servers and stubs. A lane loads this as it starts, before it gives up FFI.
import { type Symbols, symbolsOf } from "../symbols.ts";

const SYMBOLS = {
  pollNow: { name: "poll", parameters: ["buffer", "usize", "i32"], result: "i32" },
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32", nonblocking: true },
  pipe: { parameters: ["buffer"], result: "i32" },
  mkfifo: { parameters: ["buffer", "u32"], result: "i32" },

  posix_openpt: { parameters: ["i32"], result: "i32" },
  grantpt: { parameters: ["i32"], result: "i32" },
  unlockpt: { parameters: ["i32"], result: "i32" },
  ptsname_r: { parameters: ["i32", "buffer", "usize"], result: "i32" },

  socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
  bind: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  listen: { parameters: ["i32", "i32"], result: "i32" },
  accept: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  getsockname: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  setsockopt: { parameters: ["i32", "i32", "i32", "buffer", "u32"], result: "i32" },
  send: { parameters: ["i32", "buffer", "usize", "i32"], result: "i32" },
} as const;

/** Those calls. */
export const io: Symbols<typeof SYMBOLS> = symbolsOf(SYMBOLS);

const LINUX = {
  O_RDWR: 2,
  O_NOCTTY: 0x100,
  O_NONBLOCK: 0x800,
  FIOCLEX: 0x5451n,
  FIONREAD: 0x541bn,
  TIOCSWINSZ: 0x5414n,
  EAGAIN: 11,
  MSG_DONTWAIT: 0x40,
  SOL_SOCKET: 1,
  SO_LINGER: 13,
};

const DARWIN: typeof LINUX = {
  O_RDWR: 2,
  O_NOCTTY: 0x20000,
  O_NONBLOCK: 4,
  FIOCLEX: 0x20006601n,
  FIONREAD: 0x4004667fn,
  TIOCSWINSZ: 0x80087467n,
  EAGAIN: 35,
  MSG_DONTWAIT: 0x80,
  SOL_SOCKET: 0xffff,
  SO_LINGER: 0x80,
};

/** The numbers that they take on this system. */
export const C: typeof LINUX = Deno.build.os === "darwin" ? DARWIN : LINUX;
