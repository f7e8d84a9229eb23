import type { CallKind, Point, Trace } from "./points.ts";
import type { Hit } from "./swept_run.ts";

/** What the sentinel is to do during one command. Without a point it only notes the calls. */
export interface SentinelTask {
  /** The run's own folder, which holds scratch, HOME and TMPDIR. */
  folder: string;
  point?: Point;
  steadySubjects: readonly string[];
  /** The files that are there before the run. Left empty when reads do not matter. */
  oldFiles: readonly string[];
  /** The process groups of commands that were running already. They are no part of this one. */
  otherGroups: readonly number[];
}

/** A step in the life of data that has not reached the disk. `file` is an inode number. */
export type SyncEvent =
  | { type: "written"; file: number; oldSize: number; overwritten?: { offset: number; base64: string } }
  | { type: "truncated"; file: number; size: number }
  /** It was emptied and is closed again, or it is deleted. */
  | { type: "closed"; file: number }
  /** It was emptied, and the power failed before it was closed. */
  | { type: "left open"; file: number }
  /** Without a file, everything is synced. */
  | { type: "synced"; file?: number };

/** One thing that the sentinel tells the main thread. */
export interface Note {
  kind?: CallKind;
  hit?: Hit;
  save?: [path: string, content: string, size: number];
  sync?: SyncEvent;
  obstacle?: string;
}

const CELL = { runNumber: 0, taskEnd: 1, notesEnd: 2, calls: 3, overflowed: 4 } as const;
const MOST_CALLS = 4_000_000;
const ORDER_AT = 64;
const TEXT_AT = ORDER_AT + 4 * MOST_CALLS;
/** Pages that are never touched cost nothing. */
const CHANNEL_BYTES = 128 * 1024 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The memory through which a lane's two threads talk about faults. The sentinel is too busy to receive messages. */
export class FaultChannel {
  readonly #cells: Int32Array;
  readonly #order: Int32Array;
  readonly #text: Uint8Array;
  #runsStarted = 0;

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(CHANNEL_BYTES)) {
    this.#cells = new Int32Array(memory, 0, ORDER_AT / 4);
    this.#order = new Int32Array(memory, ORDER_AT, MOST_CALLS);
    this.#text = new Uint8Array(memory, TEXT_AT);
  }

  #read(start: number, end: number): string {
    return decoder.decode(this.#text.slice(start, end));
  }

  /** Main thread: starts a run. */
  post(task: SentinelTask): void {
    const bytes = encoder.encode(JSON.stringify(task));
    this.#text.set(bytes);
    this.#cells.set([bytes.length, bytes.length, 0, 0], CELL.taskEnd);
    Atomics.store(this.#cells, CELL.runNumber, ++this.#runsStarted);
  }

  /** Main thread: ends the run, and reads what the sentinel noted. */
  collect(): { notes: Note[]; trace: Trace; overflowed: boolean } {
    Atomics.store(this.#cells, CELL.runNumber, 0);
    const order = [...this.#order.subarray(0, Atomics.load(this.#cells, CELL.calls))];
    const text = this.#read(this.#cells[CELL.taskEnd], Atomics.load(this.#cells, CELL.notesEnd));
    const notes: Note[] = text.split("\n").slice(0, -1).map((line) => JSON.parse(line));
    const kinds = notes.flatMap(({ kind }) => kind ?? []);
    return { notes, trace: { kinds, order }, overflowed: this.#cells[CELL.overflowed] === 1 };
  }

  /** Sentinel: the number of the run under way, or 0. */
  get runNumber(): number {
    return Atomics.load(this.#cells, CELL.runNumber);
  }

  /** Sentinel: that run's task. */
  task(): SentinelTask {
    return JSON.parse(this.#read(0, this.#cells[CELL.taskEnd]));
  }

  /** Sentinel: adds a note. */
  note(note: Note): void {
    const bytes = encoder.encode(`${JSON.stringify(note)}\n`);
    const end = this.#cells[CELL.notesEnd];
    if (end + bytes.length > this.#text.length) {
      this.#cells[CELL.overflowed] = 1;
      return;
    }
    this.#text.set(bytes, end);
    Atomics.store(this.#cells, CELL.notesEnd, end + bytes.length);
  }

  /** Sentinel: adds a call to the trace. `kind` counts the kinds in the order in which they were noted. */
  noteCall(kind: number): void {
    const calls = this.#cells[CELL.calls];
    if (calls === MOST_CALLS) {
      this.#cells[CELL.overflowed] = 1;
      return;
    }
    this.#order[calls] = kind;
    Atomics.store(this.#cells, CELL.calls, calls + 1);
  }
}
