// Work that test code began and did not await may hold a check, so the verdict waits for it.
import { now } from "../../base/time.ts";

/** How long work may just wait, for a timer or anything else, before it counts as left behind. */
export const PATIENCE_SECONDS = 2;
/** A lane that only waits uses far less processor time in that while. */
const BUSY_MICROSECONDS = 20_000;
const { setTimeout, clearTimeout } = globalThis;

/** What became of the work. `waiting` may be for ever, as with a watcher that was never closed. */
type PendingWork = "done" | "waiting" | "busy";

/** Whether the event loop runs dry in time, which is when Deno announces an unload. */
function becomesIdle(seconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const onIdle = (event: Event): void => {
      event.preventDefault();
      clearTimeout(timer);
      resolve(true);
    };
    const timer = setTimeout(() => {
      removeEventListener("beforeunload", onIdle);
      resolve(false);
    }, seconds * 1000);
    Deno.unrefTimer(timer);
    addEventListener("beforeunload", onIdle, { once: true });
  });
}

function processorTime(): number {
  // deno-lint-ignore no-process-global
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Waits while the work gets on, for `seconds` at most. With 0 it gets only a moment. */
export async function awaitPendingWork(seconds: number): Promise<PendingWork> {
  if (await becomesIdle(0.05)) return "done";
  if (seconds === 0) return "waiting";

  const deadline = now() + seconds;
  do {
    const before = processorTime();
    if (await becomesIdle(PATIENCE_SECONDS)) return "done";
    if (processorTime() - before < BUSY_MICROSECONDS) return "waiting";
  } while (now() < deadline);
  return "busy";
}
