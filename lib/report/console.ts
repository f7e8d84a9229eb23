import { displayPath } from "../base/files.ts";
import { count, printable } from "../base/text.ts";
import { isAtLeast, type Verbosity } from "../config/types.ts";
import type { Reporter, TestResult } from "../suite/events.ts";
import { groupLeaders, isGrouped } from "./groups.ts";
import { printSoon, stderr, stdout } from "./output.ts";
import { describeRefusal, describeResult, type Invocation, summaryLine, targetTable } from "./wording.ts";

/** Prints notices and refusals on stderr. Every format has these. */
export const noticeReporter: Reporter = (event) => {
  if (event.type === "notice") {
    const label = stderr.paint(event.level === "warning" ? "yellow" : "dim", `${event.level}:`);
    stderr.line(`${label} ${printable(event.message)}`);
  }
  if (event.type === "run_finished" && event.summary.error && !event.isSuperseded) {
    stderr.line(describeRefusal(event.summary.error, stderr.paint));
  }
};

/** The text format. Each test is one write, so tests that run side by side never interleave. */
export function textReporter(verbosity: Verbosity, invocation: Invocation): Reporter {
  let hasStarted = false;
  const show = (result: TestResult): void => {
    const text = describeResult(result, verbosity, invocation, stdout.paint);
    if (text) printSoon(text);
  };
  return (event) => {
    const isVerbose = isAtLeast(verbosity, "verbose");
    if (event.type === "logs_opened" && isVerbose) {
      stdout.line(printable(`central log: ${displayPath(event.centralLog, invocation.cwd)}`));
    } else if (event.type === "run_started") {
      hasStarted = true;
      if (isVerbose) stdout.line(`run ${event.runId}: ${count(event.tests, "test")}, up to ${event.jobs} at a time`);
    } else if (event.type === "test_finished") {
      if (isVerbose || !isGrouped(event.result)) show(event.result);
    } else if (event.type === "run_finished" && hasStarted && !event.isSuperseded) {
      const { results, success } = event.summary;
      if (!isVerbose) groupLeaders(results).forEach(show);
      const table = verbosity === "quiet" ? undefined : targetTable(results);
      if (table) stdout.line(`\n${table}\n`);
      stdout.line(stdout.paint(success ? "green" : "red", summaryLine(results)));
    }
  };
}
