// The HTML report: one file that loads nothing.
import { createHash } from "node:crypto";
import type { Refusal } from "../../../base/errors.ts";
import { count } from "../../../base/text.ts";
import { SEVERITIES } from "../../../model/faults.ts";
import { escape } from "../../../report/junit.ts";
import { describeRefusal } from "../../../report/wording.ts";
import { FAULT_TABLE, pointId } from "../../faults/table.ts";
import { describeCall } from "../../faults/wording.ts";
import type { CallPlace } from "../../points.ts";
import type { Finding } from "../judging/findings.ts";
import { describeEnd } from "../judging/point_result.ts";
import type { PointOutcome, SweepResult } from "../plan.ts";
import { SCRIPT, STYLE } from "./page_assets.ts";
import type { ReportTerms } from "./text.ts";
import { adviceFor, evidenceOf, headlineOf } from "./wording.ts";

const MARKS = {
  high: ["H", "high"],
  medium: ["M", "medium"],
  low: ["L", "low"],
  waived: ["A", "accepted or known"],
  passed: ["✓", "nothing wrong"],
  unreached: ["?", "not reached"],
} as const;

/** Beyond this many calls, those that the sample left out get no row. */
const MOST_ROWS = 600;

/** One point on the page. */
interface Cell {
  anchor: string;
  outcome: PointOutcome;
  /** Its findings that are neither accepted nor known. */
  reported: Finding[];
  mark: keyof typeof MARKS;
}

function cellsOf({ outcomes, findings }: SweepResult): Cell[] {
  const ids = new Set(findings.flatMap(({ id, alike }) => [id, ...alike]));

  return outcomes.map((outcome, index) => {
    const reported = outcome.findings.filter(({ id }) => ids.has(id));
    const worst = SEVERITIES.find((severity) => reported.some((finding) => finding.severity === severity));
    const otherwise = !outcome.wasReached ? "unreached" : outcome.findings.length > 0 ? "waived" : "passed";
    return { anchor: `p${index + 1}`, outcome, reported, mark: worst ?? otherwise };
  });
}

function badge(mark: keyof typeof MARKS): string {
  return `<span class="mark ${mark}" role="img" aria-label="${MARKS[mark][1]}">${MARKS[mark][0]}</span>`;
}

function link({ anchor, mark, outcome }: Cell): string {
  const label = escape(`${pointId(outcome.point)}: ${MARKS[mark][1]}`);
  return `<a class="mark ${mark}" href="#${anchor}" title="${label}" aria-label="${label}">${MARKS[mark][0]}</a>`;
}

function findingList(findings: readonly Finding[], cells: readonly Cell[]): string {
  const items = findings.map((finding) => {
    const { anchor } = cells.find(({ outcome }) => outcome.point === finding.point)!;
    const paths = finding.paths.length > 1 ? `<br><code>${escape(finding.paths.join(", "))}</code>` : "";
    const kind = `<a href="#${anchor}">${finding.kind}</a>`;
    return `<li>${badge(finding.severity)} ${kind}: ${escape(headlineOf(finding))}${paths}</li>`;
  });
  return items.length > 0 ? `<h2>Findings</h2><ol>${items.join("\n")}</ol>` : "";
}

function grid({ faults, places }: SweepResult, cells: readonly Cell[]): string {
  const columns = faults.filter((fault) => cells.some(({ outcome }) => outcome.point.fault === fault));
  const row = (label: string, own: readonly Cell[] = []): string => {
    const parts = columns.map((fault) => own.filter(({ outcome }) => outcome.point.fault === fault).map(link).join(""));
    return `<tr><th scope="row">${escape(label)}</th>${parts.map((part) => `<td>${part}</td>`).join("")}</tr>`;
  };

  const byPlace = Map.groupBy(cells, ({ outcome }): CallPlace | undefined => outcome.point.place);
  const shown = places.length > MOST_ROWS ? places.filter((place) => byPlace.has(place)) : places;
  const rows = [
    ...shown.map((place) => row(describeCall(place), byPlace.get(place))),
    ...byPlace.has(undefined) ? [row("the whole run", byPlace.get(undefined))] : [],
  ];

  const legend = Object.entries(MARKS).map(([mark, [, words]]) =>
    `<span>${badge(mark as Cell["mark"])} ${words}</span>`
  );
  const hidden = shown.length < places.length
    ? ` ${count(places.length - shown.length, "such call")} have no row.`
    : "";
  return `<h2>Calls and faults</h2>
<p class="legend">${legend.join(" ")}</p>
<p>An empty cell was not tried: that fault does not apply there, or the sample left it out.${hidden}</p>
<table><thead><tr><th scope="col">The clean run's calls, in order</th>
${columns.map((fault) => `<th scope="col">${fault}</th>`).join("")}</tr></thead>
<tbody>${rows.join("\n")}</tbody></table>`;
}

function describeOutcome({ outcome, reported }: Cell): string {
  const { point, run, wasReached, findings } = outcome;
  if (!wasReached || !run) return "<p>The command did not come to this call again.</p>";
  if (findings.length === 0) {
    const story = `${FAULT_TABLE[point.fault].describe(point, run.hit)}, the command ${describeEnd(run)}`;
    return `<p>${badge("passed")} Nothing was wrong: ${escape(story)}.</p>`;
  }

  return findings.map((finding) => {
    const mark = reported.includes(finding) ? finding.severity : "waived";
    const paths = finding.paths.length > 3 ? `<br><code>${escape(finding.paths.join(", "))}</code>` : "";
    const isPart = findings.some(({ kind }) => kind === finding.partOf);
    const advice = isPart ? "" : `<br><b>Fix:</b> ${escape(adviceFor(finding))}`;
    return `<p>${badge(mark)} <b>${finding.kind}</b>: ${escape(finding.message)}${paths}${advice}</p>`;
  }).join("");
}

function evidence(cell: Cell, { replay }: ReportTerms): string {
  const { point, run, findings } = cell.outcome;
  const problem = findings.find((finding) => finding.problem)?.problem;
  const blocked = findings.find((finding) => finding.blocked)?.blocked;
  const blocks = evidenceOf({ run, problem, blocked }).map(([label, text]) =>
    `<h3>${label}</h3><pre>${escape(text)}</pre>`
  );

  return `<section id="${cell.anchor}" tabindex="-1"><h2><code>${escape(pointId(point))}</code></h2>
${describeOutcome(cell)}${blocks.join("")}
<h3>Replay</h3><pre class="replay">${escape(replay(pointId(point)))}</pre></section>`;
}

function bodyOf(result: SweepResult, terms: ReportTerms): [main: string, aside: string] {
  const { points, findings, notes } = result;
  const cells = cellsOf(result);
  const tally = [...Map.groupBy(findings, ({ severity }) => severity)].map(([name, own]) => `${own.length} ${name}`);

  const main = [
    `<p>${count(points, "point")}, ${count(findings.length, "finding")}${
      tally.length > 0 ? `: ${tally.join(", ")}` : ""
    }</p>`,
    findingList(findings, cells),
    grid(result, cells),
    notes.length > 0 ? `<h2>Notes</h2><ul>${notes.map((note) => `<li>${escape(note)}</li>`).join("")}</ul>` : "",
  ];
  const hint = "Choose a finding or a cell to see what happened there. Arrow keys move between cells, " +
    "Enter goes to the evidence, and Escape comes back.";
  return [main.join("\n"), [`<p class="hint">${hint}</p>`, ...cells.map((cell) => evidence(cell, terms))].join("\n")];
}

/** A sweep's result, or its refusal, as a page. Its policy lets nothing load, and no script run but its own. */
export function sweepPage(result: SweepResult | Refusal, terms: ReportTerms): string {
  const [main, aside] = result instanceof Error
    ? [`<h2>It could not run</h2><pre>${escape(describeRefusal(result))}</pre>`, ""]
    : bodyOf(result, terms);
  const scriptHash = createHash("sha256").update(SCRIPT).digest("base64");

  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${scriptHash}'">
<title>Sweep of ${escape(terms.command)}</title><style>${STYLE}</style></head>
<body><main><h1>Sweep of <code>${escape(terms.command)}</code></h1>
${main}</main>
<aside aria-label="Evidence">${aside}</aside>
<script>${SCRIPT}</script></body></html>
`;
}
