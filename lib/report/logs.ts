import { attempt, entryAt, writeAll } from "../base/files.ts";
import { count, printable } from "../base/text.ts";
import type { Verbosity } from "../config/types.ts";
import { LOG_SIGNATURE } from "../plan/test_log.ts";
import type { Reporter, TestResult } from "../suite/events.ts";
import { describeRefusal, describeResult, type Invocation, summaryLine } from "./wording.ts";

const encoder = new TextEncoder();

/** Ends a test's own log with its verdict. Of a pass at normal verbosity, the steps say enough. */
function closeTestLog(result: TestResult, invocation: Invocation): void {
  const signature = entryAt(result.log) ? "" : `${LOG_SIGNATURE}: ${result.name}\n`;
  Deno.writeTextFileSync(result.log, `${signature}${describeResult(result, "normal", invocation)}\n`, { append: true });
}

/** Writes the central log, which reads as the console would at that verbosity. */
export function logReporter(verbosity: Verbosity, invocation: Invocation): Reporter {
  let central: Deno.FsFile | undefined;
  const write = (text: string | undefined): void => {
    if (central && text) writeAll(central, encoder.encode(`${text}\n`));
  };
  return (event) => {
    if (event.type === "logs_opened") central = Deno.openSync(event.centralLog, { append: true });
    else if (event.type === "notice") write(printable(`${event.level}: ${event.message}`));
    else if (event.type === "run_started" && verbosity !== "quiet") write(`${count(event.tests, "test")} selected`);
    else if (event.type === "test_finished") {
      const { result } = event;
      write(describeResult(result, verbosity, invocation));
      // The tool under test may have deleted the folder; its failure is still reported everywhere else.
      if (result.status !== "passed" || result.notes || verbosity !== "normal") {
        attempt(() => closeTestLog(result, invocation));
      }
    } else if (event.type === "run_finished") {
      write(event.summary.error && describeRefusal(event.summary.error));
      write(summaryLine(event.summary.results));
      central?.close();
    }
  };
}
