// Which results stand for which deleted source. `gzip f g` is done with `f` before it opens `g`, so a failure at
// `g.gz` costs nothing of `f`.
import type { Trace } from "../../points.ts";

/** The parts that paths play in a clean run. */
interface Roles {
  /** A file that the run deletes or empties. */
  isSource(path: string): boolean;
  isEmptied(path: string): boolean;
  /** A file that it leaves with new content. */
  isResult(path: string): boolean;
}

/**
 * A clean run, cut into batches. One ends when a result is finished, a source is deleted, and the command opens a
 * source that it has not read before. Where that never happens, every result stands for every source.
 */
export class Batches {
  /** For each source, the batches from its first read to its deletion. */
  readonly #spans = new Map<string, { first: number; last: number }>();
  /** For each result, the batches that write it. */
  readonly #writers = new Map<string, Set<number>>();
  /** For each path, the first and the last call on it. */
  readonly #turns = new Map<string, { first: number; last: number }>();
  #count = 1;

  constructor({ kinds, order }: Trace, { isSource, isEmptied, isResult }: Roles) {
    const calls = order.map((index) => kinds[index]);
    const isRead = (operation: string): boolean => operation === "open" || operation === "read";

    const lastChanges = new Map<string, number>();
    calls.forEach(({ operation, subject }, index) => isRead(operation) || lastChanges.set(subject, index));

    const givesUp = (operation: string, path: string, index: number): boolean =>
      isEmptied(path) ? lastChanges.get(path) === index : operation === "delete";

    let hasFinished = false;
    let hasDeleted = false;
    for (const [index, { operation, subject }] of calls.entries()) {
      this.#turns.set(subject, { first: this.#turns.get(subject)?.first ?? index, last: index });
      if (isRead(operation)) {
        if (!isSource(subject) || this.#spans.has(subject)) continue;
        if (hasFinished && hasDeleted) {
          this.#count++;
          hasFinished = hasDeleted = false;
        }
        this.#spans.set(subject, { first: this.#count - 1, last: Infinity });
      } else if (isResult(subject)) {
        this.#writers.set(subject, (this.#writers.get(subject) ?? new Set<number>()).add(this.#count - 1));
        // What was written before any source was read holds nothing of one.
        hasFinished ||= lastChanges.get(subject) === index && this.#spans.size > 0;
      } else if (this.#spans.has(subject) && givesUp(operation, subject, index)) {
        this.#spans.get(subject)!.last = this.#count - 1;
        hasDeleted = true;
      }
    }
  }

  /** Whether the run is done with one of two files before it opens the other. */
  areApart(path: string, other: string): boolean {
    const [a, b] = [this.#turns.get(path), this.#turns.get(other)];
    return a !== undefined && b !== undefined && (a.last < b.first || b.last < a.first);
  }

  /** Those of some sources whose content may have gone into one of some results. When in doubt, it may. */
  sourcesOf(results: readonly string[], sources: readonly string[]): string[] {
    if (results.length === 0) return [];
    if (results.some((path) => !this.#writers.has(path))) return [...sources];

    const writing = new Set(results.flatMap((path) => [...this.#writers.get(path)!]));
    // How many of the batches before each one write such a result.
    const before = [0];
    for (let batch = 0; batch < this.#count; batch++) before.push(before[batch] + Number(writing.has(batch)));

    return sources.filter((path) => {
      const span = this.#spans.get(path);
      return !span || before[Math.min(span.last + 1, this.#count)] > before[span.first];
    });
  }
}
