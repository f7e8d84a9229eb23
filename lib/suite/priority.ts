// `--watch` wants some tests before the others, and before a large suite has been read.
import type { Selection, Unit } from "./selection.ts";

/** Which tests are to come first. */
export interface Priority {
  /** Their tests run before any other file is read. The guard test's file must be among them. */
  files: ReadonlySet<string>;
  /** Puts units in order. `isWhole` tells that these are all that were selected, and not only those of `files`. */
  arrange(selection: Selection, isWhole: boolean): Unit[];
}

/** A selection without the tests that have run already. */
export function without({ guards, units }: Selection, done: readonly Unit[]): Selection {
  const names = new Set(done.flat().map(({ name }) => name));
  const isLeft = ([{ name }]: Unit): boolean => !names.has(name);
  return { guards: guards.filter(isLeft), units: units.filter(isLeft) };
}

/** Tells the logs that running a selection does not write. Any set-up file's may be written. */
export function isLogOfOthers({ guards, units }: Selection): (logName: string) => boolean {
  const own = new Set([...guards, ...units].flat().map(({ name }) => `${name}.log`));
  return (logName) => !own.has(logName) && !logName.startsWith("_setup");
}
