// `--retries`: running a failed test again, and what its attempts add up to.
import { count } from "../base/text.ts";
import type { TestResult } from "./events.ts";
import type { Unit } from "./selection.ts";

/** What to do about a test that fails. */
export interface RetryPolicy {
  /** How many more times it may run. */
  retries: number;
  /** Whether one that then passes counts as passed. */
  allowFlaky: boolean;
}

/** The damage was done, whatever a later attempt does. */
const FINAL_KINDS: readonly string[] = ["prohibited", "leak", "breach"];

function hasFailed({ status }: TestResult): boolean {
  return status === "failed";
}

function isFinal({ problems }: TestResult): boolean {
  return problems.some(({ kind, isInterruption, isDamage }) =>
    FINAL_KINDS.includes(kind) || isInterruption || isDamage
  );
}

function withNote(result: TestResult, note: string): TestResult {
  return { ...result, notes: [...result.notes ?? [], note] };
}

/** The verdict on one test, from its result in each attempt. */
function combineAttempts(attempts: readonly TestResult[], allowFlaky: boolean): TestResult {
  const durationMs = attempts.reduce((sum, attempt) => sum + attempt.durationMs, 0);
  const last = { ...attempts.at(-1)!, durationMs };
  const first = attempts.find(hasFailed);
  if (!first || attempts.length === 1) return last;

  if (last.status !== "passed") {
    // A later attempt that is skipped excuses nothing.
    const failure = { ...attempts.findLast(hasFailed)!, durationMs };
    return withNote(failure, `failed ${attempts.filter(hasFailed).length} of ${count(attempts.length, "attempt")}`);
  }

  const story = `flaky: it failed, and then passed on attempt ${attempts.length}`;
  const flaky = { ...last, line: first.line, firstFailure: first.problems, group: undefined };
  if (allowFlaky) return withNote(flaky, story);
  return withNote({ ...flaky, status: "failed", problems: first.problems }, `${story}; --allow-flaky accepts that`);
}

/** Runs a unit until none of it fails, or it may not run again. Targets that are compared run again together. */
export async function withRetries(
  unit: Unit,
  { retries, allowFlaky }: RetryPolicy,
  signal: AbortSignal,
  attempt: () => Promise<TestResult[]>,
): Promise<TestResult[]> {
  const rounds = [await attempt()];
  const isWorthRetrying = (results: TestResult[]): boolean => results.some(hasFailed) && !results.some(isFinal);
  if (retries === 0 || unit.some(({ problems }) => problems) || !isWorthRetrying(rounds[0])) return rounds[0];

  // The commit limit has counted it once.
  if (unit[0].meta.makesCommit) return rounds[0].map((result) => withNote(result, "not retried, because it commits"));

  while (rounds.length <= retries && isWorthRetrying(rounds.at(-1)!) && !signal.aborted) rounds.push(await attempt());
  return rounds[0].map((_, index) => combineAttempts(rounds.flatMap((round) => round[index] ?? []), allowFlaky));
}
