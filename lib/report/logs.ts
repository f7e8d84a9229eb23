import { reasonOf } from "../base/errors.ts";
import { attempt, writeAll } from "../base/files.ts";
import { count, printable } from "../base/text.ts";
import type { Verbosity } from "../config/types.ts";
import { openLog } from "../isolation/test_log.ts";
import type { Reporter, TestResult } from "../suite/events.ts";
import { stderr } from "./output.ts";
import { describeRefusal, describeResult, type Invocation, summaryLine } from "./wording.ts";

const encoder = new TextEncoder();

/** Ends a test's own log with its verdict. Of a pass at normal verbosity, the steps say enough. */
function closeTestLog(result: TestResult, invocation: Invocation): void {
  using file = openLog(result.log, result.name);
  writeAll(file, encoder.encode(`${describeResult(result, "normal", invocation)}\n`));
}

/** Writes the central log, which reads as the console would at that verbosity. */
export function logReporter(verbosity: Verbosity, invocation: Invocation): Reporter {
  let central: Deno.FsFile | undefined;
  const write = (text: string | undefined): void => {
    try {
      if (central && text) writeAll(central, encoder.encode(`${text}\n`));
    } catch (error) {
      // The verdicts matter more than this copy of them.
      stderr.line(`warning: the central log ends early: ${reasonOf(error)}`);
      central?.close();
      central = undefined;
    }
  };
  return (event) => {
    if (event.type === "logs_opened") central = Deno.openSync(event.centralLog, { append: true });
    else if (event.type === "notice") write(printable(`${event.level}: ${event.message}`));
    else if (event.type === "run_started" && verbosity !== "quiet") write(`${count(event.tests, "test")} selected`);
    else if (event.type === "test_finished") {
      const { result } = event;
      write(describeResult(result, verbosity, invocation));
      // A log that cannot be written has already failed its test.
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
