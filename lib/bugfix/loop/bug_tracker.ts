import { steadyMessage } from "../model/bug.ts";
import { idOf, type TestCase } from "../model/test_case.ts";
import type { BugInfo, Counts, ExecutionResult, FixResult, IterationResult } from "../model/types.ts";

/** A bug in one iteration. Its result is replaced as more becomes known. */
export interface TrackedBug {
  test: TestCase;
  bug: BugInfo;
  result: FixResult;
  /** Whether the fixer has tried it, with this message, and failed. */
  isGivenUp?: boolean;
}

function countsOf(entries: readonly TrackedBug[]): Counts {
  const having = (...statuses: FixResult["status"][]): number =>
    entries.filter(({ result }) => statuses.includes(result.status)).length;
  return {
    bugsFound: entries.length,
    bugsFixed: having("fixed", "cured"),
    bugsFailed: having("failed"),
    bugsSkipped: having("skipped"),
  };
}

/** Every bug that the loop has seen, and what became of it. */
export class BugTracker {
  readonly #iterations: TrackedBug[][] = [];
  readonly #latest = new Map<string, TrackedBug>();

  /** The entries of the iteration under way. */
  get current(): readonly TrackedBug[] {
    return this.#iterations.at(-1) ?? [];
  }

  beginIteration(): void {
    this.#iterations.push([]);
  }

  /** Enters a failure. It counts as failed until it is shown otherwise. */
  add(test: TestCase, bug: BugInfo, error: string): TrackedBug {
    const earlier = this.#latest.get(idOf(test));
    const isGivenUp = earlier?.isGivenUp && earlier.result.status === "failed" &&
      steadyMessage(earlier.test.message) === steadyMessage(test.message);
    const result: FixResult = isGivenUp ? earlier.result : { success: false, status: "failed", error };
    const entry = { test, bug, result, isGivenUp };
    this.#iterations.at(-1)!.push(entry);
    this.#latest.set(idOf(test), entry);
    return entry;
  }

  /** The result so far. */
  result(success: boolean): ExecutionResult {
    const totals = countsOf([...this.#latest.values()]);
    const results = this.#iterations.map((entries, index): IterationResult => ({
      iteration: index + 1,
      ...countsOf(entries),
      bugs: entries.map(({ bug, result }) => ({ ...bug, fixResult: result })),
    }));
    const summary = {
      totalBugsFound: totals.bugsFound,
      totalBugsFixed: totals.bugsFixed,
      totalBugsFailed: totals.bugsFailed,
      fixRate: totals.bugsFound === 0 ? 0 : totals.bugsFixed / totals.bugsFound,
      iterationsRun: results.length,
    };
    return { success, iterations: results.length, ...totals, results, summary };
  }
}
