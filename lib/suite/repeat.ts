import { fieldName, firstDifference } from "../base/data.ts";
import { diffText } from "../base/diff.ts";
import type { Problem } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import type { Observation, Outcome } from "../model/job.ts";

function verdictOf({ problems, skipReason }: Outcome): string {
  if (problems.length > 0) return `failed (${[...new Set(problems.map(({ kind }) => kind))].join(", ")})`;
  return skipReason === undefined ? "passed" : "skipped";
}

async function observedDifference(
  first: readonly Observation[],
  later: readonly Observation[],
  labels: [string, string],
): Promise<[what: string, diff: string] | undefined> {
  for (let index = 0; index < Math.max(first.length, later.length); index++) {
    const [before, after] = [first.at(index), later.at(index)];
    if (!before || !after) return [`${(before ?? after)!.step} ran in only one of them`, ""];
    const difference = firstDifference(before.values, after.values);
    if (!difference) continue;
    const show = (value: unknown): string => typeof value === "string" ? value : `${quote(value)}\n`;
    const diff = await diffText(show(difference.left), show(difference.right), labels);
    return [`${fieldName(difference.path)} of ${before.step}`, diff];
  }
  return undefined;
}

/** Holds a later execution of a test against its first. `run` is the later one's number. */
export async function compareRuns(first: Outcome, later: Outcome, run: number): Promise<Problem | undefined> {
  const labels: [string, string] = ["run 1", `run ${run}`];
  const [before, after] = [verdictOf(first), verdictOf(later)];
  const [what, diff] = await observedDifference(first.observations ?? [], later.observations ?? [], labels) ?? [];
  if (what === undefined && before === after) return undefined;
  const verdicts = before === after ? undefined : `run 1 ${before}, and run ${run} ${after}`;
  return {
    kind: "nondeterministic",
    summary: `run ${run} differs from run 1: ${[verdicts, what].filter(Boolean).join("; ")}`,
    details: diff || await diffText(`${before}\n`, `${after}\n`, labels),
    fix: "find what varies, such as time, order or randomness; if that is harmless, mask it with suite.redact",
  };
}
