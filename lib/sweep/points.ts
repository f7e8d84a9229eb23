import type { Fault } from "../model/faults.ts";

/** What a command does that can go wrong. */
export type Operation = "create" | "write" | "sync" | "rename" | "spawn";

/** Stands for any name that changes from run to run, such as a temporary file's. */
export const VARYING = "~";

/** How often a clean run did one thing to one file (relative to scratch) or program. */
export interface Tally {
  operation: Operation;
  subject: string;
  count: number;
}

/** One call, found again in a later run by counting those like it. Other processes' timing cannot shift that count. */
export interface Place {
  operation: Operation;
  /** Without one, calls on every subject count. */
  subject?: string;
  nth: number;
}

/** A fault that strikes at one system call. */
export interface CallPoint {
  fault: Fault;
  place: Place;
}

/** A fault that is in force for a whole run, in one of its variants. */
export interface WholeRunPoint<Variant extends string = string> {
  fault: Fault;
  variant: Variant;
  place?: undefined;
}

/** One run of a sweep. */
export type Point = CallPoint | WholeRunPoint;

/** Where a command can break. */
export interface Survey {
  places: Place[];
  /** The subjects that are the same in every run. */
  steadySubjects: string[];
}

function countByKind(tallies: readonly Tally[], steady: ReadonlySet<string>): Map<string, Tally> {
  const merged = new Map<string, Tally>();
  for (const { operation, subject: name, count } of tallies) {
    const subject = steady.has(name) ? name : VARYING;
    const key = `${operation}:${subject}`;
    merged.set(key, { operation, subject, count: count + (merged.get(key)?.count ?? 0) });
  }
  return merged;
}

/** The calls that two clean runs both made. */
export function surveyRuns(first: readonly Tally[], second: readonly Tally[]): Survey {
  const inSecond = new Set(second.map(({ subject }) => subject));
  const steady = new Set(first.map(({ subject }) => subject).filter((subject) => inSecond.has(subject)));
  const again = countByKind(second, steady);
  const places = [...countByKind(first, steady)].flatMap(([key, { operation, subject, count }]) =>
    Array.from({ length: Math.min(count, again.get(key)?.count ?? 0) }, (_, i) => ({ operation, subject, nth: i + 1 }))
  );
  return { places, steadySubjects: [...steady] };
}

/** At most `most` items, evenly spaced within each list. A short list is kept whole before a long one gets more. */
export function sampleEvenly<T>(lists: readonly (readonly T[])[], most: number): T[] {
  const quotas = new Map<readonly T[], number>();
  let left = most;
  lists.toSorted((a, b) => a.length - b.length).forEach((list, index) => {
    const quota = Math.min(list.length, Math.ceil(left / (lists.length - index)));
    quotas.set(list, quota);
    left -= quota;
  });
  return lists.flatMap((list) => {
    const quota = quotas.get(list)!;
    return Array.from({ length: quota }, (_, i) => list[Math.round(i * (list.length - 1) / Math.max(1, quota - 1))]);
  });
}
