// A signal can interrupt a held call before the listener has received it. Unless the handler has SA_RESTART, the call
// then fails with EINTR. dash's handler for SIGCHLD lacks it, so `kill $a $b` would often miss $b, because $a has ended.
import { libc } from "../process/libc.ts";
import { ABIS } from "../process/linux/call_table.ts";
import type { Watch } from "../process/linux/filter.ts";
import { asInt, type HeldCall, memoryOf } from "../process/linux/held_call.ts";
import { cPath, linkTarget, system } from "./system.ts";

const SIGCHLD = 17;
const SA_RESTART = 0x10000000;
const SIG_IGN = 1n;
const WRITE_ONLY_NO_INHERIT = 1 | 0o2000000;

/** Shells wait for children in ways that a restart does not affect. Other programs may count on being interrupted. */
const SHELL = /\/(?:sh|dash|ash|busybox|zsh|[lm]?ksh|yash|posh)[\d.-]*$/;

/**
 * The call that installs a handler for SIGCHLD. bash and `posix_spawn` make it for every process that they start, and
 * ask for the old handler. Of the shells that need help only ksh93 asks too, so elsewhere those calls are not held.
 */
function childHandlerCall(): Watch {
  const hasKsh = ["/bin/ksh93", "/usr/local/bin/ksh93"].some((path) => libc.access(cPath(path), 0) === 0);
  return { name: "rt_sigaction", when: { argument: 0, oneOf: [SIGCHLD] }, andNull: hasKsh ? undefined : 2 };
}

/** For the filter. */
export const CHILD_HANDLER_CALL: Watch = childHandlerCall();

/** If a shell is about to install its handler for SIGCHLD, adds SA_RESTART to that, as bash does by itself. */
export function makeRestartable(call: HeldCall): void {
  const { 0: signal, 1: action } = call.args;
  if (asInt(signal) !== SIGCHLD || action === 0n) return;

  // The structure starts with the handler and the flags.
  const memory = memoryOf(call);
  const flagsAt = action + BigInt(ABIS[call.abi].pointerSize);
  if (memory.word(action) <= SIG_IGN || !SHELL.test(String(linkTarget(`/proc/${call.pid}/exe`)))) return;
  const flags = new Int32Array([asInt(memory.word(flagsAt)) | SA_RESTART]);

  const file = libc.open(cPath(`/proc/${call.pid}/mem`), WRITE_ONLY_NO_INHERIT);
  system.pwrite(file, flags, 4n, flagsAt);
  libc.close(file);
}
