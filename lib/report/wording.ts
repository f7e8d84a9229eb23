import type { Refusal } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { indent, printable, shellLine } from "../base/text.ts";
import { isAtLeast, type Verbosity } from "../config/types.ts";
import type { TestResult } from "../suite/events.ts";
import { paintDiff, withoutRepeats } from "./difference.ts";
import { NO_PAINT, type Paint } from "./output.ts";

/** What reporters need to know of the command line. */
export interface Invocation {
  /** Where the user typed it. */
  cwd: string;
  repoRoot: string;
  /** The words that start this suite again, such as `badguys --config x.toml`. */
  command: readonly string[];
}

const LABEL_WIDTH = 10;

const STATUS_STYLES = {
  passed: { word: "PASS", colour: "green" },
  failed: { word: "FAIL", colour: "red" },
  skipped: { word: "SKIP", colour: "yellow" },
} as const;

const FLAKY_STYLE = { word: "FLAKY", colour: "yellow" } as const;

/** `    file:     value`, with later lines of the value under its first. */
function field(name: string, value: string | undefined): string[] {
  if (!value) return [];
  const label = `${name}:`.padEnd(LABEL_WIDTH);
  return [label + value.replaceAll("\n", `\n${" ".repeat(LABEL_WIDTH)}`)];
}

/** A bar before each line, so that output cannot pass for part of the report. */
function block(name: string | undefined, text: string | undefined): string[] {
  return text ? [...name ? [`${name}:`] : [], indent(text, "  | ")] : [];
}

/** A problem as printable lines. The first is its summary. */
export function describeProblem(whole: Problem, paint: Paint = NO_PAINT): string {
  const problem = withoutRepeats(whole);
  const above = [
    problem.summary.replaceAll("\n", "\\n"),
    ...field("step", problem.step),
    ...field("command", problem.command),
    ...field("expected", problem.expected),
    ...field("actual", problem.actual),
  ];
  // Colours are added last, since they are not printable.
  const details = block(undefined, paintDiff(printable(problem.details ?? ""), paint));
  const below = [
    ...block("stdout", problem.stdout),
    ...block("stderr", problem.stderr),
    ...block("screen", problem.screen),
    ...field("fix", problem.fix),
  ];
  return [...above.map(printable), ...details, ...below.map(printable)].join("\n");
}

/** A problem with its kind before its summary, and the other lines indented. */
export function describeWithKind(problem: Problem, paint: Paint = NO_PAINT): string {
  const [summary, ...rest] = describeProblem(problem, paint).split("\n");
  return `${paint("bold", `${problem.kind}: ${summary}`)}\n${indent(rest.join("\n"), "  ")}`;
}

/** The command that runs one test again. */
export function rerunCommand({ file, selector, rerunArgs }: TestResult, { cwd, command }: Invocation): string {
  const narrowing = rerunArgs ?? (selector ? ["-k", selector] : []);
  return shellLine([...command, displayPath(file, cwd), ...narrowing]);
}

/** All that a reader needs about a failed test, below its heading. */
export function describeFailure(result: TestResult, invocation: Invocation, paint: Paint = NO_PAINT): string {
  const line = (name: string, value: string): string => printable(`${`${name}:`.padEnd(7)}${value}`);
  return [
    line("file", displayPath(result.file, invocation.cwd)),
    ...(result.firstFailure ?? result.problems).map((problem) => describeWithKind(problem, paint)),
    line("log", displayPath(result.log, invocation.cwd)),
    ...result.evidence ? [line("kept", displayPath(result.evidence, invocation.cwd))] : [],
    line("rerun", rerunCommand(result, invocation)),
  ].join("\n");
}

/** `--- PASS: name (0.02s)`. */
function heading(
  { name, status, skipReason, durationMs, firstFailure }: TestResult,
  paint: Paint = NO_PAINT,
): string {
  const { word, colour } = firstFailure ? FLAKY_STYLE : STATUS_STYLES[status];
  const remark = skipReason?.replaceAll("\n", " ") ?? `${(durationMs / 1000).toFixed(2)}s`;
  return `${paint(colour, `--- ${word}:`)} ${printable(`${name} (${remark})`)}`;
}

/** One test's result at a verbosity; undefined if that shows nothing of it. */
export function describeResult(
  result: TestResult,
  verbosity: Verbosity,
  invocation: Invocation,
  paint: Paint = NO_PAINT,
): string | undefined {
  const hasFailure = result.status === "failed" || result.firstFailure !== undefined;
  if (verbosity === "quiet" && !hasFailure) return undefined;

  const entries = isAtLeast(verbosity, "verbose") ? result.trace ?? [] : [];
  const trace = entries.flatMap(({ text, detail }) => verbosity === "debug" && detail ? [text, detail] : [text]);
  const body = [
    ...trace.map((text) => indent(printable(text), paint("dim", ": "))),
    ...(result.notes ?? []).map((note) => printable(`note: ${note}`)),
    ...hasFailure ? [describeFailure(result, invocation, paint)] : [],
  ];
  return [heading(result, paint), ...body.map((text) => indent(text, "    "))].join("\n");
}

/** `FAIL: cause`, then the fix. */
export function describeRefusal({ message, fix }: Refusal, paint: Paint = NO_PAINT): string {
  return `${paint("red", "FAIL:")} ${printable(message)}\nfix: ${printable(fix)}`;
}

/** How many of the results have each status. */
export function tally(results: readonly TestResult[]): Record<TestResult["status"], number> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of results) counts[status]++;
  return counts;
}

/** `3 passed, 1 failed, 0 skipped`. */
export function summaryLine(results: readonly TestResult[]): string {
  const counts = Object.entries(tally(results)).map(([status, amount]) => `${amount} ${status}`).join(", ");
  const flaky = results.filter(({ firstFailure }) => firstFailure).length;
  return flaky > 0 ? `${counts} (${flaky} flaky)` : counts;
}

/** The results of each target, as a small table; undefined if no test has one. */
export function targetTable(results: readonly TestResult[]): string | undefined {
  const byTarget = Map.groupBy(results.filter(({ target }) => target !== undefined), ({ target }) => target!);
  if (byTarget.size === 0) return undefined;
  const width = Math.max("target".length, ...[...byTarget.keys()].map((name) => name.length));
  const row = (name: string, cells: unknown[]): string =>
    name.padEnd(width) + cells.map((cell) => String(cell).padStart(9)).join("");
  const rows = [...byTarget].map(([name, own]) => row(name, Object.values(tally(own))));
  return [row("target", ["passed", "failed", "skipped"]), ...rows].join("\n");
}
