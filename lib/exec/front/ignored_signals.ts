// This must load early. A second after it starts, Deno puts handlers on some signals, and the answer is lost.
import { posix, SIGNAL_ACTION } from "../posix.ts";

/** Deno ignores it by itself. */
const SIGPIPE = 13;

function isIgnored(signal: number): boolean {
  // Room for a `struct sigaction`, whose first field is the handler.
  const action = new BigUint64Array(32);
  posix.sigaction(signal, null, action);
  return action[0] === SIGNAL_ACTION.ignore;
}

/** A launcher looks before Deno starts, so it has the answer however slow the start is. */
const LAUNCHER_VARIABLE = "BADGUYS_IGNORED_SIGNALS";
const seenByLauncher = Deno.env.get(LAUNCHER_VARIABLE)?.split(" ").map(Number) ?? [];
Deno.env.delete(LAUNCHER_VARIABLE);

/** The signals that badguys was started ignoring, as under nohup. */
export const IGNORED_SIGNALS: readonly number[] = Array.from({ length: 15 }, (_, index) => index + 1)
  .filter((signal) => signal !== SIGPIPE && (isIgnored(signal) || seenByLauncher.includes(signal)));
