import type { Fault } from "../model/faults.ts";
import { varyingNameFor } from "./areas.ts";

/** What a command does that can go wrong. */
export type Operation =
  | "create"
  | "write"
  | "sync"
  | "rename"
  | "open"
  | "read"
  | "delete"
  | "truncate"
  | "chmod"
  | "spawn"
  | "connect";

/** The operations that a full or broken disk refuses. */
export const DISK_OPERATIONS: readonly Operation[] = ["create", "write", "sync", "rename"];

/** Whether an operation's subject is a path, and not a program or an address. */
export function isOnPath(operation: Operation): boolean {
  return operation !== "spawn" && operation !== "connect";
}

/** One thing that a program did to one file, program or address. */
export interface CallKind {
  operation: Operation;
  subject: string;
  /** The program that made the call, unless that is the swept command itself. */
  caller?: string;
  /** The name of that program, also if it is the command itself, or one that the command has become. */
  program?: string;
  /** A write of more than one byte, from memory or from another file. */
  canBeCut?: boolean;
}

/** The calls of a clean run. */
export interface Trace {
  kinds: CallKind[];
  /** Each call in turn, as an index into `kinds`. */
  order: number[];
}

/** One call, found again in a later run by counting those like it. Other processes' timing cannot shift that count. */
export interface CallPlace {
  operation: Operation;
  /** Without one, calls on every subject count. */
  subject?: string;
  nth: number;
  canBeCut?: boolean;
  /** What the subject was called in a clean run, if that varies. */
  example?: string;
}

/** A fault that strikes at one system call. */
export interface CallPoint {
  fault: Fault;
  place: CallPlace;
  variant?: string;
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
  /** In the order of a clean run. */
  places: CallPlace[];
  /** The subjects that are the same in every run. */
  steadySubjects: string[];
}

/** A point for each place that has one of some operations. */
export function pointsAt(fault: Fault, operations: readonly Operation[], places: readonly CallPlace[]): CallPoint[] {
  return places.filter(({ operation }) => operations.includes(operation)).map((place) => ({ fault, place }));
}

function placesOf({ kinds, order }: Trace, steady: ReadonlySet<string>): Map<string, CallPlace> {
  const counts = new Map<string, number>();
  const places = new Map<string, CallPlace>();

  for (const index of order) {
    const { operation, subject: name, canBeCut } = kinds[index];
    const subject = steady.has(name) ? name : varyingNameFor(name);
    const key = `${operation}:${subject}`;
    const nth = (counts.get(key) ?? 0) + 1;
    counts.set(key, nth);
    places.set(`${key}:${nth}`, { operation, subject, nth, canBeCut, example: subject === name ? undefined : name });
  }
  return places;
}

/** The calls that two clean runs both made. */
export function surveyRuns(first: Trace, second: Trace): Survey {
  const subjectsOf = ({ kinds }: Trace): Set<string> => new Set(kinds.map(({ subject }) => subject));
  const steady = subjectsOf(first).intersection(subjectsOf(second));
  const again = placesOf(second, steady);
  const places = [...placesOf(first, steady)].filter(([key]) => again.has(key)).map(([, place]) => place);
  return { places, steadySubjects: [...steady] };
}
