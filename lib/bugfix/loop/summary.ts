import { count, indent, printable } from "../../base/text.ts";
import type { ExecutionResult, IterationResult } from "../model/types.ts";

function iterationLine({ iteration, bugsFound, bugsFixed, bugsFailed, bugsSkipped }: IterationResult): string {
  const outcomes = bugsFound > 0 ? `, Fixed ${bugsFixed}, Failed ${bugsFailed}` : "";
  const skipped = bugsSkipped > 0 ? `, Skipped ${bugsSkipped}` : "";
  return `Iteration ${iteration}: Found ${count(bugsFound, "bug")}${outcomes}${skipped}`;
}

/** Each bug once, by its last outcome. */
function outcomeLines({ results }: ExecutionResult): string[] {
  const latest = new Map(results.flatMap(({ bugs }) => bugs).map((bug) => [`${bug.testFile}\0${bug.testName}`, bug]));
  return [...latest.values()].flatMap(({ testName, testFile, fixResult }) => {
    const { success, status, commitHash, error, patch, log } = fixResult;
    const name = testFile && testFile !== testName ? `${testName} (${testFile})` : testName;
    if (success) return `  ${status}: ${name}, ${commitHash ? `in ${commitHash.slice(0, 10)}` : "not committed"}`;

    const details = [error, patch && `patch: ${patch}`, log && `log:   ${log}`].filter(Boolean).join("\n");
    return [`  ${status}: ${name}`, indent(details, "    ")];
  });
}

/** The result for people. */
export function describeExecution(result: ExecutionResult): string {
  const outcomes = outcomeLines(result);
  const flaky = result.flaky.map(({ testName, testFile }) => `  ${testName}${testFile && ` (${testFile})`}`);

  return printable([
    "Continuous Bug Fixer",
    "====================",
    "",
    ...result.results.map(iterationLine),
    ...outcomes.length > 0 ? ["", "Bugs:", ...outcomes] : [],
    ...flaky.length > 0 ? ["", "Flaky, and so left out of every verdict:", ...flaky] : [],
    "",
    "Summary:",
    `  Total Bugs Found: ${result.bugsFound}`,
    `  Bugs Fixed: ${result.bugsFixed}`,
    `  Bugs Failed: ${result.bugsFailed}`,
    ...result.bugsSkipped > 0 ? [`  Bugs Skipped: ${result.bugsSkipped}`] : [],
    `  Fix Rate: ${(result.summary.fixRate * 100).toFixed(1)}%`,
    `  Iterations Run: ${result.iterations}`,
  ].join("\n"));
}
