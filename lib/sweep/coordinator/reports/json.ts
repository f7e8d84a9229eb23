import type { Refusal } from "../../../base/errors.ts";
import { safeJson } from "../../../report/json.ts";
import type { SweepResult } from "../plan.ts";
import { fails, type ReportTerms } from "./text.ts";
import { headlineOf } from "./wording.ts";

/** How much of the end of each stream a finding carries. */
const MOST_CHARACTERS = 16_000;

/** A sweep's result, or its refusal, for programs. */
export function sweepJson(result: SweepResult | Refusal, terms: ReportTerms): string {
  if (result instanceof Error) {
    const error = `${result.message}\nfix: ${result.fix}`;
    return safeJson({ schema_version: 1, success: false, error, points: 0, findings: [], notes: [] });
  }

  const findings = result.findings.map((finding) => {
    const { id, kind, point, severity, paths, run, repeats, kept, alike } = finding;
    return {
      id,
      kind,
      fault: point.fault,
      severity,
      message: `${headlineOf(finding)}\nreplay: ${terms.replay(id)}`,
      paths,
      exit_code: run?.exit?.code ?? null,
      stdout: run?.stdout.slice(-MOST_CHARACTERS) ?? "",
      stderr: run?.stderr.slice(-MOST_CHARACTERS) ?? "",
      repeats,
      kept,
      alike,
    };
  });

  const success = !result.findings.some((finding) => fails(finding, terms));
  return safeJson({ schema_version: 1, success, points: result.points, findings, notes: result.notes });
}
