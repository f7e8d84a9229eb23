import { count, indent, printable } from "../base/text.ts";
import { safeJson } from "../report/json.ts";
import { element, escape, junitDocument } from "../report/junit.ts";
import type { Paint } from "../report/output.ts";
import { describeProblem, describeWithKind } from "../report/wording.ts";
import type { ExecResult, NamedProblem } from "./protocol.ts";

/** The exit code of `badguys exec`: the command's own, or 1 if that was 0 and there is a problem. */
export function exitCodeOf({ exitCode, problems }: ExecResult): number {
  return exitCode || (problems.length > 0 ? 1 : 0);
}

function describeByTest(problems: readonly NamedProblem[], word: string, paint: Paint): string[] {
  return [...Map.groupBy(problems, ({ test }) => test)].flatMap(([test, own]) => [
    `${word} ${printable(test?.replaceAll("\n", "\\n") ?? "the command")}`,
    ...own.map((problem) => indent(describeWithKind(problem, paint), "    ")),
  ]);
}

/** What to print after the command's own output; undefined when all is well. */
export function describeFindings({ exitCode, problems, notes }: ExecResult, paint: Paint): string | undefined {
  const lines = [
    ...describeByTest(notes, paint("yellow", "--- NOTE:"), paint),
    ...describeByTest(problems, paint("red", "--- FAIL:"), paint),
  ];
  if (lines.length === 0) return undefined;

  const noted = notes.length > 0 ? `, and ${count(notes.length, "breach", "breaches")} let through` : "";
  const endedByItself = problems.every(({ kind }) => kind !== "timeout");
  const passed = exitCode === 0 && problems.length > 0 && endedByItself ? ", though the command exited 0" : "";
  return ["", ...lines, `badguys: ${count(problems.length, "problem")}${noted}${passed}`].join("\n");
}

/** The JSON report. */
export function execJson(result: ExecResult): string {
  const entry = (problem: NamedProblem): object => {
    return { kind: problem.kind, message: describeProblem(problem), test: problem.test };
  };
  const report = {
    schema_version: 1,
    success: exitCodeOf(result) === 0,
    exit_code: exitCodeOf(result),
    problems: result.problems.map(entry),
    notes: result.notes.length > 0 ? result.notes.map(entry) : undefined,
  };
  return `${safeJson(report)}\n`;
}

/** The JUnit report, with a case for each problem. The suite's own results are for its own report. */
export function execJunit({ problems }: ExecResult): string {
  const repeats = new Map<string, number>();

  const cases = problems.map((problem) => {
    // CI services fold cases of one name into one.
    const plain = `${problem.test ?? "the command"} (${problem.kind})`;
    const number = (repeats.get(plain) ?? 0) + 1;
    repeats.set(plain, number);

    const failure = element(
      "failure",
      { type: problem.kind, message: problem.summary },
      escape(describeProblem(problem)),
    );
    const name = number > 1 ? `${plain} ${number}` : plain;
    return element("testcase", { name, classname: "badguys.exec", time: 0 }, failure);
  });
  return junitDocument(cases, { failures: cases.length, errors: 0, skipped: 0, time: 0 });
}
