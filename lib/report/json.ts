import { displayPath } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { RunSummary } from "../suite/events.ts";
import { describeProblem } from "./wording.ts";

/** Data as JSON in which no character can drive a terminal or a CI runner. It parses to the same data. */
export function safeJson(data: unknown): string {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(data, null, 2).replace(/[\x7f-\x9f\u2028\u2029]|#(?=#\[)/g, escape);
}

function problemData(problem: Problem): { kind: string; message: string } {
  return { kind: problem.kind, message: describeProblem(problem) };
}

/** The JSON report. Its paths are relative to the repo root. */
export function jsonReport({ success, error, results }: RunSummary, repoRoot: string): string {
  return safeJson({
    schema_version: 1,
    success,
    error: error && `${error.message}\nfix: ${error.fix}`,
    error_parts: error && { message: error.message, fix: error.fix },
    tests: results.map((result) => ({
      name: result.name,
      file: displayPath(result.file, repoRoot),
      line: result.line,
      status: result.status,
      skip_reason: result.skipReason,
      xfail: result.isExpectedFailure,
      duration_ms: result.durationMs,
      log: displayPath(result.log, repoRoot),
      evidence: result.evidence && displayPath(result.evidence, repoRoot),
      problems: result.problems.map(problemData),
      flaky: result.firstFailure && true,
      first_failure: result.firstFailure?.map(problemData),
      notes: result.notes,
    })),
  });
}
