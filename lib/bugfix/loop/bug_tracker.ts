import { steadyMessage } from "../model/message.ts";
import { idOf, type TestCase } from "../model/test_case.ts";
import type { BugInfo, Counts, ExecutionResult, FixResult, IterationResult, PreviousAttempt } from "../model/types.ts";

/** A bug in one iteration. Its result is replaced as more becomes known. */
export interface TrackedBug {
  test: TestCase;
  bug: BugInfo;
  result: FixResult;
  /** The fixer's tries at it, in this iteration and before. */
  attempts: PreviousAttempt[];
  /** Whether a second run has shown it failing. */
  isConfirmed?: boolean;
  /** Set once the fixer has failed at it: the files of which one must change before it is tried again. */
  givenUpOn?: string[];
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
    const isAsBefore = earlier?.result.status === "failed" &&
      steadyMessage(earlier.test.message) === steadyMessage(test.message);
    const givenUpOn = isAsBefore ? earlier.givenUpOn : undefined;
    const result: FixResult = givenUpOn ? earlier!.result : { success: false, status: "failed", error };
    const entry = { test, bug, result, givenUpOn, attempts: earlier?.attempts ?? [] };

    this.#iterations.at(-1)!.push(entry);
    this.#latest.set(idOf(test), entry);
    return entry;
  }

  /** Whether a test is already known to fail every time. */
  isConfirmed(test: TestCase): boolean {
    const earlier = this.#latest.get(idOf(test));
    return Boolean(earlier?.isConfirmed && !earlier.result.success);
  }

  /** Gives another chance to the bugs that have to do with the files of a verified fix. */
  noteFixOf(files: readonly string[]): void {
    for (const entry of this.#latest.values()) {
      if (entry.givenUpOn?.some((file) => files.includes(file))) entry.givenUpOn = undefined;
    }
  }

  /** The result so far. */
  result(success: boolean, flakyTests: readonly TestCase[] = []): ExecutionResult {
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
    const flaky = flakyTests.map(({ name, file, message }) => ({
      testName: name,
      testFile: file,
      errorMessage: message,
    }));
    return { success, iterations: results.length, ...totals, results, flaky, summary };
  }
}
