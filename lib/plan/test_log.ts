import { writeAll } from "../base/files.ts";
import { stripEscapes } from "../base/text.ts";
import type { Secrets } from "./secrets.ts";

/** How every log begins. Only a file that does is ever cleared away. */
export const LOG_SIGNATURE = "# badguys log";

const OPEN_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*|[ -/]*)$/;
const encoder = new TextEncoder();
/** Shared, so that a flood of output does not also flood the heap with buffers. */
const encoded = new Uint8Array(128 * 1024);

/** A log file: plain text with no colour and no host values, written as things happen. */
export class TestLog implements Disposable {
  #file?: Deno.FsFile;
  #atLineStart = true;
  #unwritten = "";

  /** Without a path, nothing is written. An existing file is added to. */
  constructor(path: string | undefined, title: string | undefined, private readonly secrets: Secrets) {
    if (path !== undefined) this.#file = Deno.openSync(path, { append: true, create: true });
    if (title !== undefined) this.#unwritten = `${LOG_SIGNATURE}: ${title}\n`;
  }

  #write(text: string): void {
    const all = this.#unwritten + text;
    if (!this.#file || all === "") return;
    this.#unwritten = "";
    this.#atLineStart = all.endsWith("\n");
    for (let rest = all; rest !== "";) {
      const { read, written } = encoder.encodeInto(rest, encoded);
      writeAll(this.#file, encoded.subarray(0, written));
      rest = rest.slice(read);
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
    this.#write("");
    this.#file?.close();
    this.#file = undefined;
  }
}
