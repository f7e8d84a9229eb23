import { displayPath } from "../base/files.ts";
import { indent, printable } from "../base/text.ts";
import type { Reporter, TestResult } from "../suite/events.ts";
import { safeJson } from "./json.ts";
import { stdout } from "./output.ts";
import { describeProblem, type Invocation, rerunCommand } from "./wording.ts";

/** A `#` would start a directive, and a last `{` a subtest. */
function description(text: string): string {
  return printable(text).replaceAll("\n", " ").replace(/\{\s*$/, "{…").replace(/[\\#]/g, "\\$&");
}

/** Values are JSON strings: they are valid YAML, and being one line each, no output can pass for a test point. */
function diagnostics(fields: Record<string, string | true>, problems: TestResult["problems"] = []): string {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${safeJson(value)}`);
  if (problems.length > 0) lines.push("problems:");
  for (const problem of problems) {
    lines.push(`  - kind: ${problem.kind}`, `    message: ${safeJson(describeProblem(problem))}`);
  }
  return indent(["---", ...lines, "..."].join("\n"), "  ");
}

function testPoint(result: TestResult, number: number, invocation: Invocation): string {
  const point = `ok ${number} - ${description(result.name)}`;
  if (result.status === "passed" && !result.firstFailure) return point;
  if (result.status === "skipped") return `${point} # SKIP ${description(result.skipReason!)}`;
  const [file, log] = [result.file, result.log].map((path) => displayPath(path, invocation.repoRoot));
  const fields = {
    ...result.firstFailure && { flaky: true as const },
    file,
    log,
    rerun: rerunCommand(result, invocation),
  };
  const verdict = result.status === "failed" ? `not ${point}` : point;
  return `${verdict}\n${diagnostics(fields, result.firstFailure ?? result.problems)}`;
}

/** TAP version 13, with the plan at the end. A run that was refused or cut short adds a failing point. */
export function tapReporter(invocation: Invocation): Reporter {
  let number = 0;
  stdout.line("TAP version 13");
  return (event) => {
    if (event.type === "test_finished") {
      stdout.line(testPoint(event.result, ++number, invocation));
      for (const note of event.result.notes ?? []) stdout.line(`# note: ${description(note)}`);
    }
    if (event.type !== "run_finished") return;
    const { error } = event.summary;
    if (error) stdout.line(`not ok ${++number} - the run\n${diagnostics({ message: error.message, fix: error.fix })}`);
    stdout.line(number === 0 ? "1..0 # SKIP no tests in this shard" : `1..${number}`);
  };
}
