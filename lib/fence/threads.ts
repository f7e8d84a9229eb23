// The kernel's filter is on a lane's main thread, and on the threads that start after it was put there. Deno does
// asynchronous file operations on a pool of threads, of which some are older: test code would get past on those.
import { THREAD_POOL, unrefOperation } from "../base/deno_internals.ts";
import { now, sleepSync } from "../base/time.ts";
import { listNumbers, readProcFile } from "../process/linux/procfs.ts";
import { system } from "./system.ts";

/** How many threads must be left for tests. A terminal or a server keeps one busy. */
const ROOM = 8;

/** How long a thread may take to go idle once its work is done, on a machine under load. */
const SETTLE_SECONDS = 0.2;

/** A semaphore that stays at zero. */
const never = new Uint8Array(new SharedArrayBuffer(64));
let isDone = false;

function threads(): number[] {
  return listNumbers("/proc/self/task");
}

/** The state of each thread of the pool, such as `R` for running. Those of the sentinel's pool look the same. */
function poolStates(): string[] {
  const label = `(${THREAD_POOL.threadName}) `;
  return threads().flatMap((thread) => readProcFile(`/proc/self/task/${thread}/stat`)?.split(label)[1]?.[0] ?? []);
}

function waitWhile(holds: () => boolean, seconds: number): void {
  const deadline = now() + seconds;
  while (holds() && now() < deadline) sleepSync(seconds / 200);
}

/** Whether the pool has too little room for new threads. Deno fills it when it loads code that is not in its cache. */
export function isPoolCrowded(): boolean {
  const most = THREAD_POOL.size - ROOM;
  return threads().length > most && poolStates().length > most;
}

/**
 * Keeps every thread that is now in the pool busy for good, so that Deno starts new ones. Only the first call acts.
 * If the pool is crowded, it tells `onWait` for how many seconds it may wait for idle threads to end.
 */
export function retireOldThreads(onWait: (seconds: number) => void): void {
  if (isDone) return;
  isDone = true;

  if (isPoolCrowded()) {
    const seconds = 2 * THREAD_POOL.idleSeconds;
    onWait(seconds);
    waitWhile(isPoolCrowded, seconds);
  }

  // The pool grows only when none of its threads is idle. So one that is about to be would be passed over.
  waitWhile(() => poolStates().includes("R"), SETTLE_SECONDS);
  const known = new Set(threads());
  for (let retired = 0; retired < THREAD_POOL.size - 1; retired++) {
    unrefOperation(system.waitForever(never));
    if (threads().some((thread) => !known.has(thread))) return;
  }
  throw new Error("the fence cannot hold test code, since Deno starts no new threads");
}
