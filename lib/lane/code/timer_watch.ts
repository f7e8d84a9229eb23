import { isTimerPending, onTimerStart, type Timer } from "../../base/deno_internals.ts";

let seen: Set<Timer> | undefined;
let isHooked = false;

/**
 * Watches the timers that are set from now on. The function that it returns ends the watch, and tells whether one is
 * still to fire. An idle event loop does not rule that out, since a timer may be set not to keep it alive.
 */
export function watchTimers(): () => boolean {
  if (!isHooked) onTimerStart((timer) => seen?.add(timer));
  isHooked = true;

  const timers = new Set<Timer>();
  seen = timers;
  return () => {
    seen = undefined;
    return [...timers].some(isTimerPending);
  };
}
