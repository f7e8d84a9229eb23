/** What the runtime's timer objects show of their state. */
interface Timer {
  _destroyed?: boolean;
}

type TimerMethod = (this: Timer, ...args: unknown[]) => unknown;

let seen: Set<Timer> | undefined;
let isHooked = false;

/** `node:timers` goes around the global functions, but all timers are armed by one method of their class. */
function hookTimers(): void {
  const sample = setTimeout(() => {});
  clearTimeout(sample);
  const methods: Record<string | symbol, TimerMethod> = Object.getPrototypeOf(sample);
  const key = Object.getOwnPropertySymbols(methods).find(({ description }) => description === "createTimer") ?? "unref";
  const original = methods[key];
  if (typeof original !== "function") return;
  methods[key] = function (...args): unknown {
    seen?.add(this);
    return original.apply(this, args);
  };
}

/**
 * Watches the timers that are set from now on. The function that it returns ends the watch, and tells whether one is
 * still to fire. An idle event loop does not rule that out, since a timer may be set not to keep it alive.
 */
export function watchTimers(): () => boolean {
  if (!isHooked) hookTimers();
  isHooked = true;
  const timers = seen = new Set<Timer>();
  return () => {
    seen = undefined;
    return [...timers].some(({ _destroyed }) => _destroyed === false);
  };
}
