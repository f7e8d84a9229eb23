import { displayPath } from "../base/files.ts";
import { printable } from "../base/text.ts";
import type { RunSummary, TestResult } from "../suite/events.ts";
import { describeFailure, describeRefusal, type Invocation, tally } from "./wording.ts";

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML 1.0 cannot hold most control characters even as references, so they are spelled out first. */
export function escape(text: string): string {
  return printable(text).replace(/[&<>"]/g, (char) => ENTITIES[char]);
}

/** One element. Its content must be escaped already. */
export function element(name: string, attributes: Record<string, string | number>, content?: string): string {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    ` ${key}="${escape(String(value)).replaceAll("\n", "&#10;").replaceAll("\t", "&#9;")}"`
  );
  return `<${name}${pairs.join("")}${content === undefined ? "/>" : `>${content}</${name}>`}`;
}

function testCase(result: TestResult, invocation: Invocation): string {
  const file = displayPath(result.file, invocation.repoRoot);
  const [first] = result.firstFailure ?? result.problems;
  // `flakyFailure` is Surefire's element for a test that counts as passed, which CI servers know.
  const name = result.status === "failed" ? "failure" : "flakyFailure";
  const prefix = result.firstFailure ? "flaky: " : "";
  const verdict = first
    ? element(name, { type: first.kind, message: prefix + first.summary }, escape(describeFailure(result, invocation)))
    : result.skipReason && element("skipped", { message: result.skipReason });
  const classname = file.replace(/\.\w+$/, "").replaceAll("/", ".");
  const notes = result.notes?.length && element("system-out", {}, escape(result.notes.join("\n")));
  const content = notes ? (verdict ?? "") + notes : verdict;
  return element("testcase", { name: result.name, classname, file, time: result.durationMs / 1000 }, content);
}

/** The JUnit report. A run that was refused or cut short has a test case for that, so that it cannot look green. */
export function junitReport({ results, error }: RunSummary, invocation: Invocation): string {
  const cases = results.map((result) => testCase(result, invocation));
  if (error) {
    const reason = element("error", { message: error.message.split("\n")[0] }, escape(describeRefusal(error)));
    cases.push(element("testcase", { name: "the run", classname: "badguys", time: 0 }, reason));
  }

  const { failed, skipped } = tally(results);
  const time = results.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
  return junitDocument(cases, { failures: failed, errors: error ? 1 : 0, time, skipped });
}

/** A whole report, around its `testcase` elements. */
export function junitDocument(
  cases: readonly string[],
  { skipped, ...figures }: Record<"failures" | "errors" | "time" | "skipped", number>,
): string {
  const totals = { name: "badguys", tests: cases.length, ...figures };
  const lines = cases.map((line) => `    ${line}\n`).join("");
  const suite = element("testsuite", { ...totals, skipped }, `\n${lines}  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n  ${suite}\n`)}\n`;
}
