// The kernel's filter is on a lane's main thread, and on the threads that start after it was put there. Deno does
// asynchronous file operations on a pool of threads, of which some are older: test code would get past on those.
import { unrefOperation } from "../base/deno_internals.ts";
import { listNumbers } from "../process/linux/procfs.ts";
import { system } from "./system.ts";

/** The size of Deno's pool. */
const MOST_THREADS = 32;

/** A semaphore that stays at zero. */
const never = new Uint8Array(new SharedArrayBuffer(64));
let isDone = false;

/** Keeps every thread that is now in the pool busy for good, so that Deno starts new ones. Only the first call acts. */
export function retireOldThreads(): void {
  if (isDone) return;
  isDone = true;

  // The pool grows only when none of its threads is idle.
  const known = new Set(listNumbers("/proc/self/task"));
  for (let retired = 0; retired < MOST_THREADS - 1; retired++) {
    unrefOperation(system.waitForever(never));
    if (listNumbers("/proc/self/task").some((thread) => !known.has(thread))) return;
  }
  throw new Error("the fence cannot hold test code, since Deno starts no new threads");
}
