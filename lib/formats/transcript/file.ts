// A transcript's file: read once, and under `--update` rewritten with every other byte as it was.
import { basename, dirname } from "node:path";
import { reasonOf, Refusal } from "../../base/errors.ts";
import { attempt } from "../../base/files.ts";
import { bytesOf, type Exchange, type Rewrite, toByteText } from "../../model/transcript.ts";

const LARGEST_FILE_BYTES = 4 * 1024 * 1024;
const BYTE_ORDER_MARK = "\xef\xbb\xbf";

/** A command, with where its expected lines stand. Lines are counted from 0 here. */
export interface WrittenExchange extends Exchange {
  /** The last line of the command. */
  endsAt: number;
  expectedAt: number[];
  /** What a new line must start with, to belong to the same block. */
  margin: string;
}

function readBytes(path: string, label: string): Uint8Array {
  try {
    const info = Deno.statSync(path);
    if (!info.isFile) throw new Error("not a regular file");
    if (info.size <= LARGEST_FILE_BYTES) return Deno.readFileSync(path);
  } catch (error) {
    throw new Refusal(`${label}: cannot be read: ${reasonOf(error)}`, "check the path and its permissions");
  }
  throw new Refusal(`${label}: larger than the limit of 4 MB`, "split it, or move bulk data into a fixture folder");
}

/** Replaces a file in one step. It keeps its mode, and a link to it stays a link. */
function replaceKeepingMode(path: string, bytes: Uint8Array): void {
  const real = Deno.realPathSync(path);
  const { mode, uid, gid } = Deno.statSync(real);
  const draft = `${dirname(real)}/.${basename(real)}.${Deno.pid}.tmp`;
  try {
    Deno.writeFileSync(draft, bytes);
    attempt(() => Deno.chownSync(draft, uid, gid));
    Deno.chmodSync(draft, mode! & 0o7777);
    using written = Deno.openSync(draft);
    written.syncSync();
    Deno.renameSync(draft, real);
  } catch (error) {
    attempt(() => Deno.removeSync(draft));
    throw error;
  }
}

/** The first test to run a command under `--update`, and what it wants there. */
interface WantedOutput {
  test: string;
  expected: Rewrite["expected"];
  /** Another test, target or run wants something else, so the lines stay as they were. */
  isDisputed?: boolean;
}

/** A transcript's file. */
export class TranscriptFile {
  /** As byte text, without a byte order mark or line endings. */
  readonly lines: string[];
  readonly #endings: string[];
  readonly #mark: string;
  readonly #claims = new Map<WrittenExchange, WantedOutput>();
  #onDisk: string;

  /** `label` is its name in messages. `lineEnding` gives a pattern that captures what ends a line of the text. */
  constructor(readonly path: string, readonly label: string, lineEnding: (text: string) => RegExp) {
    this.#onDisk = toByteText(readBytes(path, label));
    this.#mark = this.#onDisk.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";

    const text = this.#onDisk.slice(this.#mark.length);
    const parts = text.split(lineEnding(text));
    this.lines = parts.filter((_, index) => index % 2 === 0);
    this.#endings = parts.filter((_, index) => index % 2 === 1);
    if (this.lines.at(-1) === "") this.lines.pop();
  }

  /** Writes what a test's commands printed below them. Tells whether that changed the file, or throws a Refusal. */
  update(test: string, exchanges: readonly WrittenExchange[], rewrites: readonly Rewrite[]): boolean {
    const byLine = new Map(exchanges.map((exchange) => [exchange.line, exchange]));
    const disputes: string[] = [];
    let isChanged = false;

    for (const { line, expected } of rewrites) {
      const exchange = byLine.get(line)!;
      const claim = this.#claims.get(exchange);
      if (!claim) {
        this.#claims.set(exchange, { test, expected });
        isChanged ||= JSON.stringify(expected) !== JSON.stringify([...exchange.expected.keys()]);
      } else if (JSON.stringify(claim.expected) !== JSON.stringify(expected)) {
        claim.isDisputed = isChanged = true;
        const other = claim.test === test ? "its earlier run" : claim.test;
        disputes.push(`${this.label}:${line}: not updated, since the command gave another result in ${other}`);
      }
    }

    const wrote = isChanged && this.#save();
    if (disputes.length === 0) return wrote;
    throw new Refusal(disputes.join("\n"), "make them agree, or write a line that fits both with (re), (glob) or ...");
  }

  #save(): boolean {
    const text = this.#render();
    if (text === this.#onDisk) return false;

    if (toByteText(readBytes(this.path, this.label)) !== this.#onDisk) {
      throw new Refusal(`${this.label} was edited during the run, so it was not updated`, "run with --update again");
    }
    try {
      replaceKeepingMode(this.path, bytesOf(text));
    } catch (error) {
      throw new Refusal(`cannot update ${this.label}: ${reasonOf(error)}`, "make its folder writable, with room");
    }
    this.#onDisk = text;
    return true;
  }

  #render(): string {
    // For each line of the file, the lines that take its place.
    const places = this.lines.map((line) => [line]);
    for (const [{ endsAt, expectedAt, margin }, { expected, isDisputed }] of this.#claims) {
      if (isDisputed) continue;
      for (const at of expectedAt) places[at] = [];

      let at = endsAt;
      for (const entry of expected) {
        if (typeof entry === "number") at = expectedAt[entry];
        places[at].push(typeof entry === "number" ? this.lines[at] : margin + entry);
      }
    }

    const usual = this.#endings[0] ?? "\n";
    const parts = places.flatMap((lines, at) => lines.flatMap((line) => [line, this.#endings[at] ?? usual]));
    const lacksLastEnding = this.#endings.length < this.lines.length;
    return this.#mark + (lacksLastEnding ? parts.slice(0, -1) : parts).join("");
  }
}
