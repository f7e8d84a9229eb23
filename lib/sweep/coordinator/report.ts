import type { Refusal } from "../../base/errors.ts";
import { count, indent, printable } from "../../base/text.ts";
import { safeJson } from "../../report/json.ts";
import type { Paint } from "../../report/output.ts";
import { adviceFor, headlineOf } from "./advice.ts";
import type { Finding } from "./judging/findings.ts";
import type { SweepResult } from "./sweep.ts";

/** Gives the command line that replays a finding. */
export type Replay = (id: string) => string;

function describeFinding(finding: Finding, replay: Replay, paint: Paint): string {
  const output = [finding.problem?.details, finding.stderr].filter(Boolean).join("\n");
  const body = [
    ...output ? [indent(output, "| ")] : [],
    `fix:    ${adviceFor(finding)}`,
    `replay: ${replay(finding.id)}`,
  ];
  return `${paint("red", `--- ${finding.kind}:`)} ${
    printable(`${headlineOf(finding)}\n${indent(body.join("\n"), "    ")}`)
  }`;
}

/** A sweep's result for people. */
export function sweepText({ points, findings, notes }: SweepResult, replay: Replay, paint: Paint): string {
  const summary = `${count(points, "point")}, ${count(findings.length, "finding")}`;
  return [
    ...findings.map((finding) => describeFinding(finding, replay, paint)),
    ...notes.map((note) => printable(`note: ${note}`)),
    paint(findings.length > 0 ? "red" : "green", summary),
  ].join("\n");
}

/** A sweep's result, or its refusal, for programs. */
export function sweepJson(result: SweepResult | Refusal, replay: Replay): string {
  if (result instanceof Error) {
    const error = `${result.message}\nfix: ${result.fix}`;
    return safeJson({ schema_version: 1, success: false, error, points: 0, findings: [], notes: [] });
  }
  const findings = result.findings.map((finding) => {
    const { id, kind, fault, alike } = finding;
    return { id, kind, fault, message: `${headlineOf(finding)}\nreplay: ${replay(id)}`, alike };
  });
  return safeJson({
    schema_version: 1,
    success: findings.length === 0,
    points: result.points,
    findings,
    notes: result.notes,
  });
}
