// Taken before test code loads: it may replace the global ones, and its own timers are cleared after each test.
const { setTimeout, clearTimeout } = globalThis;

/** A longer delay would overflow and fire at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

const LONGEST_DEAF_SECONDS = 0.02;

/** Calls `action` later. Returns the function that cancels it. */
export function after(seconds: number, action: () => void): () => void {
  const timer = setTimeout(action, Math.min(seconds * 1000, LONGEST_DELAY_MS));
  return () => clearTimeout(timer);
}

/** Calls `action` again and again. Returns the function that stops it. */
export function every(seconds: number, action: () => void): () => void {
  const tick = (): void => {
    cancel = after(seconds, tick);
    action();
  };
  let cancel = after(seconds, tick);
  return () => cancel();
}

/** Resolves after a delay. */
export function sleep(seconds: number): Promise<void> {
  return new Promise((resolve) => after(seconds, resolve));
}

/** Awaited between the pieces of a long computation. */
export type Pause = () => Promise<void>;

/** A pause that now and then lets events through, and throws once the signal is aborted. */
export function pauseFor(signal: AbortSignal): Pause {
  let dueAt = 0;
  return async () => {
    if (now() >= dueAt) {
      await sleep(0);
      dueAt = now() + LONGEST_DEAF_SECONDS;
    }
    signal.throwIfAborted();
  };
}

/** Blocks the thread, for the ways out on which nothing else may run. */
export function sleepSync(seconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
}

/** Seconds on a clock that never jumps. */
export function now(): number {
  return performance.now() / 1000;
}

/** Whether `work` finished in time. Its rejection passes through. */
export function finishesWithin(seconds: number | undefined, work: Promise<unknown>): Promise<boolean> {
  if (seconds === undefined) return work.then(() => true);
  return new Promise((resolve, reject) => {
    const cancel = after(seconds, () => resolve(false));
    work.then(() => resolve(true), reject).finally(cancel);
  });
}

/** Polls until the condition holds or time is up, and tells which. It is always checked once more at the end. */
export async function waitUntil(seconds: number, condition: () => boolean | Promise<boolean>): Promise<boolean> {
  const deadline = now() + seconds;
  for (let pause = 0.002;; pause = Math.min(pause * 2, 0.05)) {
    const late = now() >= deadline;
    if (await condition()) return true;
    if (late) return false;
    await sleep(pause);
  }
}
