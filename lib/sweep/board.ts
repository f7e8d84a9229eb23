import type { Operation, Point, Tally } from "./points.ts";

/** What the sentinel is to do during one command. Without a point it only counts. */
export interface Orders {
  scratch: string;
  point?: Point;
  steadySubjects: readonly string[];
  /** The process groups of commands that were running already. They are no part of this one. */
  otherGroups: readonly number[];
}

/** The call that got the fault. */
export interface Hit {
  subject: string;
  /** The error's name, or the signal's. */
  injected: string;
}

const CELL = { round: 0, ordersEnd: 1, notesEnd: 2, entries: 3, overflowed: 4 } as const;
const MOST_ENTRIES = 200_000;
const COUNTS_AT = 64;
const TEXT_AT = COUNTS_AT + 4 * MOST_ENTRIES;
/** Pages that are never touched cost nothing. */
const BOARD_BYTES = 64 * 1024 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The memory through which a lane's two threads talk about faults. The sentinel never reads messages. */
export class Board {
  readonly #cells: Int32Array;
  readonly #counts: Int32Array;
  readonly #text: Uint8Array;
  #rounds = 0;

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(BOARD_BYTES)) {
    this.#cells = new Int32Array(memory, 0, COUNTS_AT / 4);
    this.#counts = new Int32Array(memory, COUNTS_AT, MOST_ENTRIES);
    this.#text = new Uint8Array(memory, TEXT_AT);
  }

  #read(start: number, end: number): string {
    return decoder.decode(this.#text.slice(start, end));
  }

  /** Main thread: starts a round. */
  post(orders: Orders): void {
    const bytes = encoder.encode(JSON.stringify(orders));
    this.#text.set(bytes);
    this.#cells.set([bytes.length, bytes.length, 0, 0], CELL.ordersEnd);
    Atomics.store(this.#cells, CELL.round, ++this.#rounds);
  }

  /** Main thread: ends the round, and reads what the sentinel noted. */
  collect(): { tallies: Tally[]; hit?: Hit; overflowed: boolean } {
    Atomics.store(this.#cells, CELL.round, 0);
    const text = this.#read(this.#cells[CELL.ordersEnd], Atomics.load(this.#cells, CELL.notesEnd));
    const notes = text.split("\n").slice(0, -1).map((line) => JSON.parse(line) as Hit | Omit<Tally, "count">);
    return {
      tallies: notes.filter((note) => "operation" in note).map((note, i) => ({ ...note, count: this.#counts[i] })),
      hit: notes.find((note) => "injected" in note),
      overflowed: this.#cells[CELL.overflowed] === 1,
    };
  }

  /** Sentinel: the number of the round under way, or 0. */
  get round(): number {
    return Atomics.load(this.#cells, CELL.round);
  }

  /** Sentinel: that round's orders. */
  orders(): Orders {
    return JSON.parse(this.#read(0, this.#cells[CELL.ordersEnd]));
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
