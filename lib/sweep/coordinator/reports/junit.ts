import type { Refusal } from "../../../base/errors.ts";
import { element, escape, junitDocument } from "../../../report/junit.ts";
import { describeRefusal } from "../../../report/wording.ts";
import type { Finding } from "../judging/findings.ts";
import type { SweepResult } from "../plan.ts";
import { detailsOf, fails, type ReportTerms } from "./text.ts";
import { headlineOf } from "./wording.ts";

function testCase(name: string, { command }: ReportTerms, verdict?: string): string {
  return element("testcase", { name, classname: `sweep ${command}`, time: 0 }, verdict);
}

/** A finding that is below `--fail-on` shows as skipped. */
function verdictOf(finding: Finding, terms: ReportTerms): string {
  const message = `${finding.severity}: ${headlineOf(finding)}`;
  const details = escape(detailsOf(finding, terms));
  return fails(finding, terms)
    ? element("failure", { type: finding.kind, message }, details)
    : element("skipped", { message }, details);
}

/** A sweep's result, or its refusal, as JUnit: a case for each finding, and one for the sweep as a whole. */
export function sweepJunit(result: SweepResult | Refusal, terms: ReportTerms): string {
  if (result instanceof Error) {
    const reason = element("error", { message: result.message.split("\n")[0] }, escape(describeRefusal(result)));
    return junitDocument([testCase("the sweep", terms, reason)], { failures: 0, errors: 1, skipped: 0, time: 0 });
  }

  const { findings, points, notes } = result;
  const cases = [
    testCase("the sweep", terms, element("system-out", {}, escape([`points: ${points}`, ...notes].join("\n")))),
    ...findings.map((finding) => testCase(finding.id, terms, verdictOf(finding, terms))),
  ];
  const failures = findings.filter((finding) => fails(finding, terms)).length;
  return junitDocument(cases, { failures, errors: 0, skipped: findings.length - failures, time: 0 });
}
