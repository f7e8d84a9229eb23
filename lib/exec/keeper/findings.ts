import type { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { NamedProblem } from "../protocol.ts";

const MOST_KEPT = 200;

/** The problems of a run. One that a test repeats is kept once. */
export class Findings {
  readonly #kept = new Map<string, NamedProblem>();
  #dropped?: { kind: Problem["kind"]; amount: number };

  /** A problem takes the place of an earlier one with the same test and summary. */
  add(problem: NamedProblem): void {
    const identity = JSON.stringify([problem.test, problem.summary]);
    if (this.#kept.has(identity)) return void this.#kept.set(identity, problem);

    // A flood of one kind must not hide the first of another.
    const sameKind = this.#kept.values().filter(({ kind }) => kind === problem.kind);
    if (sameKind.toArray().length < MOST_KEPT) this.#kept.set(identity, problem);
    else (this.#dropped ??= { kind: problem.kind, amount: 0 }).amount++;
  }

  /** In the order in which they were found. */
  list(): NamedProblem[] {
    const kept = [...this.#kept.values()];
    if (!this.#dropped) return kept;

    const { kind, amount } = this.#dropped;
    const summary = `${count(amount, "more problem")} not listed, past the limit of ${MOST_KEPT} of a kind`;
    return [...kept, { kind, summary, fix: "mend those above, and run it again" }];
  }
}
