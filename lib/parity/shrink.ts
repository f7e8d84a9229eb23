// Makes an input smaller while it keeps some property.
import { createHash } from "node:crypto";
import { itemsOf, readBrackets } from "./brackets.ts";
import { charactersOf, linesOf, toBytes, toByteText, tokensOf } from "./pieces.ts";

/** The smallest input that was found. */
interface Shrunk {
  bytes: Uint8Array;
  /** False if there was more to try when it had to stop. */
  isComplete: boolean;
}

/** Tells whether an input still has the property. Undefined means that the search must stop. */
type ShrinkCheck = (bytes: Uint8Array) => Promise<boolean | undefined>;

/** The `"key":` or `key =` before a value. */
const KEY = /^\s*(?:"(?:[^"\\]|\\.){0,10000}"|\w+)\s*[:=]\s*/;

class Search {
  isStopped = false;
  readonly #tried = new Set<string>();

  constructor(public best: string, private readonly check: ShrinkCheck) {}

  /** Each check starts every target, so the cuts that take away most and keep the syntax come first. */
  async round(): Promise<void> {
    const { lineEnds } = readBrackets(this.best);
    const starts = [0, ...lineEnds.map((end) => end + 1)];
    await this.#dropRuns(starts.map((start, index) => this.best.slice(start, starts[index + 1])));
    await this.#shrinkGroups();
    await this.#accept(this.best.replace(/[ \t\r\n]+/g, ""));
    for (const split of [linesOf, tokensOf, charactersOf]) await this.#dropRuns(split(this.best));
  }

  async #accept(candidate: string): Promise<boolean> {
    if (this.isStopped || candidate.length >= this.best.length) return false;

    const bytes = toBytes(candidate);
    const digest = createHash("sha1").update(bytes).digest("base64");
    if (this.#tried.has(digest)) return false;
    this.#tried.add(digest);

    const holds = await this.check(bytes);
    if (holds) this.best = candidate;
    this.isStopped = holds === undefined;
    return holds ?? false;
  }

  /** Drops halves of the pieces, then quarters, and so on down to single ones. */
  async #dropRuns(all: readonly string[], join = (kept: readonly string[]): string => kept.join("")): Promise<void> {
    let pieces = all;
    for (let size = pieces.length; size > 1 || pieces.length === 1;) {
      size = Math.ceil(Math.min(size, pieces.length) / 2);
      for (let end = pieces.length; end > 0 && !this.isStopped; end -= size) {
        const kept = [...pieces.slice(0, Math.max(0, end - size)), ...pieces.slice(end)];
        if (await this.#accept(join(kept))) pieces = kept;
      }
      if (size <= 1 || this.isStopped) return;
    }
  }

  /** Goes through the groups from the outside in. A cut leaves the groups before it where they are. */
  async #shrinkGroups(): Promise<void> {
    for (let index = 0; !this.isStopped;) {
      const text = this.best;
      const group = readBrackets(text).groups.at(index);
      if (!group) return;

      const [before, after] = [text.slice(0, group.open), text.slice(group.ends.at(-1)! + 1)];
      const [opener, closer] = [text[group.open], text[group.ends.at(-1)!]];
      await this.#dropRuns(itemsOf(text, group), (kept) => before + opener + kept.join(",") + closer + after);

      const inside = this.best.slice(before.length + 1, this.best.length - after.length - 1);
      const isGone = await this.#accept(before + inside.replace(KEY, "") + after) ||
        await this.#accept(`${before}0${after}`);
      if (!isGone) index++;
    }
  }
}

/** Cuts pieces out of an input for as long as `check` holds for what is left. */
export async function shrink(input: Uint8Array, check: ShrinkCheck): Promise<Shrunk> {
  const search = new Search(toByteText(input), check);
  for (let size = Infinity; search.best.length < size && !search.isStopped;) {
    size = search.best.length;
    await search.round();
  }
  return { bytes: toBytes(search.best), isComplete: !search.isStopped };
}
