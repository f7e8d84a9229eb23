import type { Ownership } from "./settings.ts";

const CELL = { job: 0, revision: 1, length: 2 } as const;
const TEXT_AT = 16;
/** Pages that are never touched cost nothing. */
const CHANNEL_BYTES = 16 * 1024 * 1024;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The memory through which a lane tells its sentinel what the current job owns. It is too busy for messages. */
export class OwnershipChannel {
  readonly #cells: Int32Array;
  readonly #text: Uint8Array;

  constructor(readonly memory: SharedArrayBuffer = new SharedArrayBuffer(CHANNEL_BYTES)) {
    this.#cells = new Int32Array(memory, 0, TEXT_AT / 4);
    this.#text = new Uint8Array(memory, TEXT_AT);
  }

  /** Main thread: says what a job owns, at its start or when that has grown. */
  post(ownership: Ownership, isNewJob: boolean): void {
    const bytes = encoder.encode(JSON.stringify(ownership));

    // The revision is odd while the text is not whole.
    Atomics.add(this.#cells, CELL.revision, 1);
    this.#text.set(bytes);
    this.#cells[CELL.length] = bytes.length;
    if (isNewJob) this.#cells[CELL.job]++;
    Atomics.add(this.#cells, CELL.revision, 1);
  }

  /** Sentinel: changes with every post, and is 0 before the first. */
  get revision(): number {
    return Atomics.load(this.#cells, CELL.revision);
  }

  /** Sentinel: changes with every new job. */
  get job(): number {
    return Atomics.load(this.#cells, CELL.job);
  }

  /** Sentinel: the last post. */
  read(): { job: number; revision: number; ownership: Ownership } {
    while (true) {
      const { revision, job } = this;
      const bytes = this.#text.slice(0, this.#cells[CELL.length]);
      if (revision % 2 === 0 && revision === this.revision) {
        return { job, revision, ownership: JSON.parse(decoder.decode(bytes)) };
      }
    }
  }
}
