// The keeper's second thread. It takes the kernel's filter, starts the command below it, and then sleeps for good.
// That leaves the main thread, which decides on held calls, free of the filter.
import { constants } from "node:os";
import { attempt } from "../../base/files.ts";
import { cString, ERRNO } from "../../process/libc.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { hasProcfs, processInfo } from "../../process/linux/procfs.ts";
import { installFilter } from "../../process/linux/seccomp.ts";
import { NOT_A_BINARY, posix, SIGNAL_ACTION } from "../posix.ts";
import { PASSED_ON } from "../protocol.ts";
import { isScript } from "./is_script.ts";
import { rawArguments } from "./raw_arguments.ts";

const OPEN_FILES = 7; // RLIMIT_NOFILE

/** What the starter is asked: first for the filter, and then for the command. */
export type StartRequest =
  /** The answer is a message: the listener's descriptor, or why there is none. */
  | { type: "filter"; watchlist?: Watchlist }
  /** The answer goes in `cell`: the pid, or an error number below 0. */
  | { type: "start"; path: string; argv: string[]; ignoredSignals: number[]; cell: Int32Array };

/** Not Deno.Command: that changes `argv[0]`, and would compete with the keeper for the exit status. */
function spawn(path: string, words: readonly Uint8Array<ArrayBuffer>[]): number {
  const addresses = words.map((word) => Deno.UnsafePointer.value(Deno.UnsafePointer.of(word)));
  const env = new Deno.UnsafePointerView(posix.environ!).getPointer();
  const pid = new Int32Array(1);

  const error = posix.posix_spawn(pid, cString(path), null, null, new BigUint64Array([...addresses, 0n]), env);
  // Reading `words` here keeps them from being collected while C holds their addresses.
  return error === 0 && words.length > 0 ? pid[0] : -error;
}

/**
 * Deno raises its limit on open files as it starts, and a program that closes every possible descriptor would crawl.
 * The limit that badguys was given is lost by then, but its caller still has it.
 */
function restoreFileLimit(caller: number): void {
  const limits = new BigUint64Array(2);
  if (caller > 1 && posix.prlimit?.(caller, OPEN_FILES, null, limits) === 0) {
    const [soft] = limits;
    posix.prlimit(0, OPEN_FILES, null, limits);
    limits[0] = soft;
    posix.prlimit(0, OPEN_FILES, limits, null);
  }
}

function start(path: string, argv: readonly string[], ignoredSignals: readonly number[]): number {
  if (hasProcfs()) restoreFileLimit(processInfo(Deno.ppid)?.parent ?? 0);
  // Deno ignores SIGPIPE, and the command would inherit that.
  posix.signal(constants.signals.SIGPIPE, SIGNAL_ACTION.default);
  const words = rawArguments(argv, Deno.ppid);

  // The command may signal its job before the keeper has left it. Unlike ignoring, a handler is not inherited.
  const idle = Deno.UnsafePointer.value(posix.idleHandler);
  for (const name of PASSED_ON) {
    const signal = constants.signals[name];
    if (!ignoredSignals.includes(signal)) posix.signal(signal, idle);
  }
  for (const signal of ignoredSignals) posix.signal(signal, SIGNAL_ACTION.ignore);

  let pid = spawn(path, words);
  // As in a shell, text without a #! line is a shell script.
  if (pid === -NOT_A_BINARY && attempt(() => isScript(path))) {
    pid = spawn("/bin/sh", [cString("sh"), cString(path), ...words.slice(1)]);
  }

  // The command stays in the user's job. The keeper leaves it, so as to outlive whatever ends that job.
  posix.setsid();
  for (const name of ["SIGPIPE", "SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const) {
    posix.signal(constants.signals[name], SIGNAL_ACTION.ignore);
  }
  return pid;
}

/** Does what the keeper asks. */
export function serveStartRequest(request: StartRequest): number | string {
  if (request.type === "filter") {
    return request.watchlist ? installFilter(request.watchlist) : `safety.mode is "portable"`;
  }

  let answer = -ERRNO.EIO;
  try {
    answer = start(request.path, request.argv, request.ignoredSignals);
  } finally {
    // The keeper hears of no error while it waits for this.
    Atomics.store(request.cell, 0, answer);
  }
  // Anything more that this thread did would be taken for the command's doing.
  return Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}
