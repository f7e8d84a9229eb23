import { count, indent, printable } from "../../../base/text.ts";
import type { Severity } from "../../../model/faults.ts";
import type { Paint } from "../../../report/output.ts";
import type { Finding } from "../judging/findings.ts";
import { isAtLeast } from "../judging/grouping.ts";
import type { SweepResult } from "../plan.ts";
import { adviceFor, evidenceOf, headlineOf, type Replay } from "./wording.ts";

/** What the reports need to know of the command line. */
export interface ReportTerms {
  replay: Replay;
  /** The least severity that fails the sweep. */
  failOn: Severity;
  /** The swept command, as it would be typed. */
  command: string;
}

/** Whether a finding fails the sweep. */
export function fails({ severity }: Finding, { failOn }: ReportTerms): boolean {
  return isAtLeast(severity, failOn);
}

/** The lines below a finding's headline. */
export function detailsOf(finding: Finding, { replay }: ReportTerms): string {
  const { id, paths, kept, message } = finding;
  const namesAll = paths.every((path) => message.includes(`${path} `));

  return printable([
    ...namesAll ? [] : [`paths:  ${paths.join(", ")}`],
    ...evidenceOf(finding).map(([label, text]) => `${label}:\n${indent(text, "| ")}`),
    `fix:    ${adviceFor(finding)}`,
    ...kept === undefined ? [] : [`kept:   ${kept}`],
    `replay: ${replay(id)}`,
  ].join("\n"));
}

/** A sweep's result for people. */
export function sweepText({ points, findings, notes }: SweepResult, terms: ReportTerms, paint: Paint): string {
  const lines: string[] = [];

  for (const [severity, own] of Map.groupBy(findings, (finding) => finding.severity)) {
    const isFailing = fails(own[0], terms);
    const leniency = isFailing ? "" : `, below --fail-on ${terms.failOn}`;
    lines.push(paint("bold", `=== ${severity} severity${leniency}`));

    for (const finding of own) {
      const label = paint(isFailing ? "red" : "yellow", `--- ${finding.kind}:`);
      lines.push(`${label} ${printable(headlineOf(finding))}`, indent(detailsOf(finding, terms), "    "));
    }
  }

  const summary = `${count(points, "point")}, ${count(findings.length, "finding")}`;
  lines.push(...notes.map((note) => printable(`note: ${note}`)));
  lines.push(paint(findings.some((finding) => fails(finding, terms)) ? "red" : "green", summary));
  return lines.join("\n");
}
