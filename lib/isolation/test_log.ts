import { dirname } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { attempt, isFile, unlessMissing, writeAll } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { stripEscapes } from "../base/text.ts";
import type { Secrets } from "./secrets.ts";

/** How every log begins. Only a file that does is ever cleared away. */
export const LOG_SIGNATURE = "# badguys log";

const OPEN_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*|[ -/]*)$/;
const encoder = new TextEncoder();
/** Shared, so that a flood of output does not also flood the heap with buffers. */
const encoded = new Uint8Array(128 * 1024);

/** Whether a path leads to a log that badguys wrote. */
export function isOurLog(path: string): boolean {
  if (!isFile(path)) return false;
  using file = attempt(() => Deno.openSync(path));
  const head = new Uint8Array(LOG_SIGNATURE.length);
  return file?.readSync(head) === head.length && String.fromCharCode(...head) === LOG_SIGNATURE;
}

/** Opens a log to add to it. A new one is signed at once: were it left empty, no later run could clear it. */
export function openLog(path: string, title: string): Deno.FsFile {
  const open = (): Deno.FsFile => Deno.openSync(path, { append: true, create: true });
  let file = unlessMissing(open);
  if (!file) {
    // A tool that runs `git clean` deletes the log folder.
    Deno.mkdirSync(dirname(path), { recursive: true });
    file = open();
  }

  if (file.seekSync(0, Deno.SeekMode.End) > 0) return file;
  try {
    writeAll(file, encoder.encode(`${LOG_SIGNATURE}: ${title}\n`));
    return file;
  } catch (error) {
    file.close();
    throw error;
  }
}

/** A log file: plain text with no colour and no host values, written as things happen. */
export class TestLog implements Disposable {
  /** Why it could not be written, if so. Nothing is thrown, since output may arrive at any time. */
  problem?: Problem;
  #file?: Deno.FsFile;
  #atLineStart = true;

  /** Without a path, nothing is written. An existing file is added to. */
  constructor(path: string | undefined, title: string | undefined, private readonly secrets: Secrets) {
    try {
      if (path !== undefined) this.#file = openLog(path, title ?? "output");
    } catch (error) {
      this.#giveUp(error);
    }
  }

  #giveUp(error: unknown): void {
    this[Symbol.dispose]();
    const reason = reasonOf(error);
    const fix = (error as { code?: string }).code === "ENAMETOOLONG"
      ? "shorten the name of the test, its case or its target: together they name the log file"
      : "make suite.logs_dir a writable folder on a disk with room";
    this.problem = { kind: "error", summary: `the test's log cannot be written: ${reason}`, fix };
  }

  #write(text: string): void {
    if (!this.#file || text === "") return;
    this.#atLineStart = text.endsWith("\n");
    try {
      for (let rest = text; rest !== "";) {
        const { read, written } = encoder.encodeInto(rest, encoded);
        writeAll(this.#file, encoded.subarray(0, written));
        rest = rest.slice(read);
      }
    } catch (error) {
      this.#giveUp(error);
    }
  }

  /** Adds a line of badguys's or the test's own. */
  line(text: string): void {
    this.#write(`${this.#atLineStart ? "" : "\n"}${this.secrets.hide(stripEscapes(text))}\n`);
  }

  /** A sink for one stream of output; an empty chunk ends it. */
  stream(): (chunk: Uint8Array) => void {
    let decoder: TextDecoder | undefined;
    let openEscape = "";
    let openSecret = "";
    return (chunk) => {
      if (!this.#file) return;
      const more = chunk.length > 0;
      // A colour code or a secret may be split between two chunks, so a possible start of one waits for the next.
      const raw = openEscape + (decoder ??= new TextDecoder()).decode(chunk, { stream: more });
      openEscape = more && OPEN_ESCAPE.exec(raw.slice(-256))?.[0] || "";
      const text = this.secrets.hide(openSecret + stripEscapes(raw.slice(0, raw.length - openEscape.length)));
      const ready = text.length - (more ? this.secrets.openEnd(text) : 0);
      openSecret = text.slice(ready);
      this.#write(text.slice(0, ready));
    };
  }

  [Symbol.dispose](): void {
    this.#file?.close();
    this.#file = undefined;
  }
}
