// Results that belong together, such as the inputs that fail for one cause, are shown once with a count.
import type { TestResult } from "../suite/events.ts";

/** Whether a result is shown through its group. One that failed at first has a story of its own. */
export function isGrouped({ group, firstFailure }: TestResult): boolean {
  return group !== undefined && !firstFailure;
}

/** The first result of each group, with the size of the group in its name. Passes come before failures. */
export function groupLeaders(results: readonly TestResult[]): TestResult[] {
  const groups = Map.groupBy(results.filter(isGrouped), ({ group, status }) => `${status} ${group}`);

  const leaders = [...groups.values()].map((members) => {
    const [first] = members;
    const kinship = first.status === "failed" ? " with the same cause" : "";
    const name = members.length > 1 ? `${first.name} and ${members.length - 1} more${kinship}` : first.name;
    return { ...first, name, durationMs: members.reduce((sum, { durationMs }) => sum + durationMs, 0) };
  });
  return leaders.sort((left, right) => Number(left.status === "failed") - Number(right.status === "failed"));
}
