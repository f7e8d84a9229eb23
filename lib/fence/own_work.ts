// A lane's main thread does badguys's own work, and also a test's. This tells the fence which it is doing.

/** 1 while the thread acts for a test. The sentinel reads it. */
export const ACTS_FOR_TEST: Int32Array = new Int32Array(new SharedArrayBuffer(4));

/** From now on this thread is inside the fence, as test code must be, or outside it. Returns how it was before. */
export function actForTest(isInside: boolean): boolean {
  return Atomics.exchange(ACTS_FOR_TEST, 0, Number(isInside)) === 1;
}

function acting<T>(isInside: boolean, work: () => T): T {
  const before = actForTest(isInside);
  try {
    return work();
  } finally {
    actForTest(before);
  }
}

/** Does synchronous work of badguys's own, such as writing a snapshot, that the test itself would be refused. */
export function outsideFence<T>(work: () => T): T {
  return acting(false, work);
}

/** Does synchronous work that a test asked for, such as a `write` step. */
export function insideFence<T>(work: () => T): T {
  return acting(true, work);
}
