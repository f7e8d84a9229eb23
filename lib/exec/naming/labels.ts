import { posix } from "../posix.ts";

/** RLIMIT_LOCKS, which Linux has not enforced since 2.4.25. */
const UNUSED_LIMIT = 10;
/** Far above any limit that a user would set. */
const FIRST_NUMBER = 1n << 48n;

/** The test that a process works for. */
export interface Label {
  name: string;
  /** False for a process that goes on to start tests with names of their own. */
  isFinal: boolean;
}

/**
 * Marks processes with the test that they work for. The mark is a number in a resource limit that has no effect.
 * Everything that a process starts inherits it, even a daemon that forks twice and clears its environment.
 */
export class Labels {
  readonly #labels: Label[] = [];
  readonly #numbers = new Map<string, bigint>();
  /** The soft limit and the hard one. */
  readonly #limits = new BigUint64Array(2);

  #read(pid: number): boolean {
    return posix.prlimit?.(pid, UNUSED_LIMIT, null, this.#limits) === 0;
  }

  of(pid: number): Label | undefined {
    return this.#read(pid) ? this.#labels[Number(this.#limits[0] - FIRST_NUMBER)] : undefined;
  }

  /** Does nothing if the process is gone, or its limits are not this user's to set. */
  set(pid: number, label: Label): void {
    if (!this.#read(pid)) return;

    const key = `${label.isFinal} ${label.name}`;
    if (!this.#numbers.has(key)) this.#numbers.set(key, FIRST_NUMBER + BigInt(this.#labels.push(label) - 1));
    this.#limits[0] = this.#numbers.get(key)!;
    posix.prlimit!(pid, UNUSED_LIMIT, this.#limits, null);
  }
}
