import { Buffer } from "node:buffer";
import { writeAll } from "../base/files.ts";

/** The most that is ever loaded into memory at once. */
export const MOST_IN_MEMORY_BYTES: number = 32 * 1024 * 1024;

const SPILL_ABOVE_BYTES = 1024 * 1024;
const SEARCH_WINDOW_BYTES = 256 * 1024;
const TAIL_BYTES = 2000;
const TAIL_LINES = 12;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Bytes of any length, from a command or a file, that can be searched without holding them all. */
export abstract class Content {
  abstract readonly size: number;

  /** Up to `length` bytes from `start`. Bytes that come from a file are read into `buffer`, if it is given. */
  abstract slice(start: number, length: number, buffer?: Uint8Array): Uint8Array;

  /** Those bytes as text; any that are not UTF-8 read as U+FFFD. */
  text(start = 0, length: number = this.size): string {
    return this.size === 0 ? "" : decoder.decode(this.slice(start, length));
  }

  /** Where some text first stands, or -1. */
  indexOf(text: string): number {
    const needle = Buffer.from(text);
    const length = SEARCH_WINDOW_BYTES + needle.length;
    const buffer = this.size > length ? new Uint8Array(length) : undefined;
    for (let start = 0; start < this.size; start += SEARCH_WINDOW_BYTES) {
      const window = this.slice(start, length, buffer);
      const index = Buffer.from(window.buffer, window.byteOffset, window.length).indexOf(needle);
      if (index >= 0) return start + index;
    }
    return -1;
  }

  /** The last few lines, for a report. */
  tail(): string {
    const start = Math.max(0, this.size - TAIL_BYTES);
    const lines = this.text(start, TAIL_BYTES).replace(/\n$/, "").split("\n");
    // A line that was cut could show the end of a value that is masked when whole.
    const whole = start > 0 && lines.length > 1 ? lines.slice(1) : lines;
    const isCut = start > 0 || whole.length > TAIL_LINES;
    return [...isCut ? [`… (${this.size} bytes in all)`] : [], ...whole.slice(-TAIL_LINES)].join("\n");
  }
}

function readRange(file: Deno.FsFile, start: number, length: number, buffer?: Uint8Array): Uint8Array {
  const bytes = buffer?.subarray(0, length) ?? new Uint8Array(Math.max(0, length));
  file.seekSync(start, Deno.SeekMode.Start);
  let done = 0;
  while (done < length) {
    const size = file.readSync(bytes.subarray(done));
    if (!size) break;
    done += size;
  }
  return bytes.subarray(0, done);
}

/** A file on disk. */
export class FileContent extends Content implements Disposable {
  readonly size: number;
  readonly #file: Deno.FsFile;

  constructor(path: string) {
    super();
    this.#file = Deno.openSync(path);
    this.size = this.#file.statSync().size;
  }

  slice(start: number, length: number, buffer?: Uint8Array): Uint8Array {
    return readRange(this.#file, start, Math.min(length, this.size - start), buffer);
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}

/** A stream's bytes so far: in memory while they are few, then in a file that has no name. */
export class Capture extends Content implements Disposable {
  size = 0;
  #chunks: Uint8Array[] = [];
  #file?: Deno.FsFile;
  #maySpill = true;

  constructor(private readonly spillFolder?: string) {
    super();
  }

  /** A capture that holds some text. */
  static of(text: string): Capture {
    const capture = new Capture();
    capture.#chunks = [Buffer.from(text)];
    capture.size = capture.#chunks[0].length;
    return capture;
  }

  append(chunk: Uint8Array): void {
    if (this.#maySpill && this.size + chunk.length > SPILL_ABOVE_BYTES) this.#spill(chunk);
    // A chunk that stays in memory is copied, because the caller reuses its buffer.
    if (!this.#file) this.#chunks.push(chunk.slice());
    this.size += chunk.length;
  }

  #spill(chunk: Uint8Array): void {
    try {
      if (!this.#file) {
        const path = Deno.makeTempFileSync({ dir: this.spillFolder });
        this.#file = Deno.openSync(path, { read: true, append: true });
        Deno.removeSync(path);
      }
      for (const bytes of [...this.#chunks, chunk]) writeAll(this.#file, bytes);
      this.#chunks = [];
    } catch {
      // On a full disk all goes back to memory, where the cap on a test's output bounds it.
      if (this.#file && this.#chunks.length === 0) this.#chunks = [readRange(this.#file, 0, this.size)];
      this.#file?.close();
      this.#file = undefined;
      this.#maySpill = false;
    }
  }

  slice(start: number, length: number, buffer?: Uint8Array): Uint8Array {
    if (this.#file) return readRange(this.#file, start, Math.min(length, this.size - start), buffer);
    // A session reads only what has just come, and joining all the chunks for each reply would be quadratic.
    const last = this.#chunks.at(-1);
    const offset = last ? start - (this.size - last.length) : -1;
    if (last && offset >= 0) return last.subarray(offset, offset + length);
    if (this.#chunks.length !== 1) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0].subarray(start, start + length);
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#file = undefined;
    this.#chunks = [];
    this.size = 0;
  }
}
