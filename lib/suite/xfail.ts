import type { Problem } from "../base/problem.ts";
import { SETUP_LISTS } from "../model/scene_types.ts";
import type { TestResult } from "./events.ts";

/** The ways in which a bug in the tool shows. A test that could not run, or that did damage, shows nothing. */
const FAILED_CHECKS: readonly string[] = ["assertion", "unhelpful", "timeout", "parity", "fault", "nondeterministic"];

function showsBug({ kind, step, stepList, isDamage, isFailedCheck }: Problem): boolean {
  if (isDamage || SETUP_LISTS.some((list) => list === stepList)) return false;
  if (isFailedCheck === undefined) return FAILED_CHECKS.includes(kind);
  // Code that throws outside a step has checked nothing yet.
  return isFailedCheck && step !== undefined;
}

/** The result of a test that is known to fail for a reason. */
export function expectingFailure(result: TestResult, reason: string): TestResult {
  if (result.status === "passed") {
    const problem: Problem = {
      kind: "assertion",
      summary: `the test passed, but is marked xfail: ${reason}`,
      fix: "if the bug is mended, remove xfail",
    };
    return { ...result, status: "failed", problems: [problem] };
  }

  if (result.status === "skipped" || !result.problems.every(showsBug)) return result;
  return {
    ...result,
    status: "skipped",
    skipReason: `xfail: ${reason}`,
    isExpectedFailure: true,
    problems: [],
    line: undefined,
    group: undefined,
    notes: [...result.notes ?? [], `failed as expected: ${result.problems[0].summary}`],
  };
}
