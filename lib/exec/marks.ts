// Every process of a run bears a number in a resource limit that has no effect. All that it starts inherits the number,
// even a daemon that forks twice and clears its environment. The first digits name the run, and the last ones a label.
import { posix } from "./posix.ts";

/** RLIMIT_LOCKS, which Linux has not enforced since 2.4.25. */
const UNUSED_LIMIT = 10;
const LABEL_DIGITS = 7;
const LABELS = 10n ** BigInt(LABEL_DIGITS);

/** Twelve random digits. With a label they are far above any limit that a user would set, and below 2^63. */
const RUN = BigInt(1e11 + Math.floor(Math.random() * 8e11));
const LEAST_RUN = 10n ** 11n;

/** The soft limit and the hard one. */
const limits = new BigUint64Array(2);

function readLimits(pid: number): boolean {
  return posix.prlimit?.(pid, UNUSED_LIMIT, null, limits) === 0;
}

/** A pattern for grep that finds this run's mark in /proc/PID/limits. */
export const MARK_PATTERN = `^Max file locks  *${RUN}[0-9]\\{${LABEL_DIGITS}\\} `;

/** The label in a process's mark, which is 0 for none; undefined if it has no mark of this run. */
export function markOf(pid: number): number | undefined {
  return readLimits(pid) && limits[0] / LABELS === RUN ? Number(limits[0] % LABELS) : undefined;
}

/** Whether this process bears the mark of any run. */
export function isMarked(): boolean {
  return readLimits(Deno.pid) && limits[0] / LABELS >= LEAST_RUN && limits[0] < 1n << 63n;
}

/** Does nothing if the process is gone, or its limits are not this user's to set. */
export function mark(pid: number, label: number): void {
  if (label >= LABELS || !readLimits(pid)) return;

  limits[0] = RUN * LABELS + BigInt(label);
  posix.prlimit!(pid, UNUSED_LIMIT, limits, null);
}
