import { libc } from "./libc.ts";
import { hasProcfs, listNumbers } from "./linux/procfs.ts";
import { symbolsOf } from "./symbols.ts";

const SYMBOLS = {
  sigaction: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  pthread_sigmask: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
} as const;

const IS_MAC = Deno.build.os === "darwin";
const SET_MASK = IS_MAC ? 3 : 2;
const CLOSE_ON_EXEC = IS_MAC ? 0x20006601n : 0x5451n; // FIOCLEX
const IGNORED = 1n;
/** Deno ignores this one for itself, and restores it for each child. */
const SIGPIPE = 13;
/** Shells hand down no higher descriptor unless they are told to. */
const DESCRIPTORS = 1024;

function openDescriptors(): Iterable<number> {
  return hasProcfs() ? listNumbers("/proc/self/fd") : Array(DESCRIPTORS).keys();
}

/** Drops what this process inherited and would pass on: its umask, ignored and blocked signals, and open files. */
export function dropCallersState(): void {
  Deno.umask(0o022);
  for (const descriptor of openDescriptors()) if (descriptor > 2) libc.ioctl(descriptor, CLOSE_ON_EXEC, null);

  const calls = symbolsOf(SYMBOLS);
  // All zeros are both the default action and the empty set of signals.
  const zeros = new BigUint64Array(32);
  const action = new BigUint64Array(32);
  for (let signal = 1; signal <= 64; signal++) {
    const isIgnored = calls.sigaction(signal, null, action) === 0 && action[0] === IGNORED;
    if (isIgnored && signal !== SIGPIPE) calls.sigaction(signal, zeros, null);
  }
  calls.pthread_sigmask(SET_MASK, zeros, null);
}
