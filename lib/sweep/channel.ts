import type { Operation, Point, Tally } from "./points.ts";
import type { Hit } from "./swept_run.ts";

/** What the sentinel is to do during one command. Without a point it only counts. */
export interface SentinelTask {
  scratch: string;
  point?: Point;
  steadySubjects: readonly string[];
  /** The process groups of commands that were running already. They are no part of this one. */
  otherGroups: readonly number[];
}

const CELL = { runNumber: 0, taskEnd: 1, notesEnd: 2, entries: 3, overflowed: 4 } as const;
const MOST_ENTRIES = 200_000;
const COUNTS_AT = 64;
const TEXT_AT = COUNTS_AT + 4 * MOST_ENTRIES;
/** Pages that are never touched cost nothing. */
const CHANNEL_BYTES = 64 * 1024 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The memory through which a lane's two threads talk about faults. The sentinel is too busy to receive messages. */
export class FaultChannel {
  readonly #cells: Int32Array;
  readonly #counts: Int32Array;
  readonly #text: Uint8Array;
  #runsStarted = 0;

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(CHANNEL_BYTES)) {
    this.#cells = new Int32Array(memory, 0, COUNTS_AT / 4);
    this.#counts = new Int32Array(memory, COUNTS_AT, MOST_ENTRIES);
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
  collect(): { tallies: Tally[]; hit?: Hit; overflowed: boolean } {
    Atomics.store(this.#cells, CELL.runNumber, 0);
    const text = this.#read(this.#cells[CELL.taskEnd], Atomics.load(this.#cells, CELL.notesEnd));
    const notes = text.split("\n").slice(0, -1).map((line) => JSON.parse(line) as Hit | Omit<Tally, "count">);
    return {
      tallies: notes.filter((note) => "operation" in note).map((note, i) => ({ ...note, count: this.#counts[i] })),
      hit: notes.find((note) => "injected" in note),
      overflowed: this.#cells[CELL.overflowed] === 1,
    };
  }

  /** Sentinel: the number of the run under way, or 0. */
  get runNumber(): number {
    return Atomics.load(this.#cells, CELL.runNumber);
  }

  /** Sentinel: that run's task. */
  task(): SentinelTask {
    return JSON.parse(this.#read(0, this.#cells[CELL.taskEnd]));
  }

  /** Sentinel: adds a note, and tells whether there was room. */
  note(note: Hit | Omit<Tally, "count">): boolean {
    const bytes = encoder.encode(`${JSON.stringify(note)}\n`);
    const end = this.#cells[CELL.notesEnd];
    const fits = end + bytes.length <= this.#text.length && this.#cells[CELL.entries] < MOST_ENTRIES;
    if (fits) {
      this.#text.set(bytes, end);
      Atomics.store(this.#cells, CELL.notesEnd, end + bytes.length);
    } else this.#cells[CELL.overflowed] = 1;
    return fits;
  }

  /** Sentinel: opens a tally, and returns the function that adds one to it. */
  openTally(operation: Operation, subject: string): () => void {
    if (!this.note({ operation, subject })) return () => {};
    const index = this.#cells[CELL.entries]++;
    this.#counts[index] = 0;
    return () => void Atomics.add(this.#counts, index, 1);
  }
}
