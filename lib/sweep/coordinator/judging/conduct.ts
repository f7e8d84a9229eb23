// How a faulted run ended, apart from what became of its files.
import { FAULT_TABLE } from "../../faults/table.ts";
import type { Point } from "../../points.ts";
import type { SweptRun } from "../../swept_run.ts";
import type { CleanResult } from "./clean_result.ts";
import type { Mistake } from "./mistakes.ts";
import { describeEnd } from "./point_result.ts";

/** The exit codes by which a shell reports a child that died of SIGILL, SIGABRT, SIGBUS, SIGFPE or SIGSEGV. */
const CHILD_CRASHED = [132, 134, 135, 136, 139];

/** A crash, a failure without a message, and a process that was left running. */
export function* mistakesOfConduct(point: Point, run: SweptRun, clean: CleanResult): Generator<Mistake> {
  const { leak, stackTrace } = run;
  const { code, signal } = run.exit!;
  const fault = FAULT_TABLE[point.fault];
  const ended = describeEnd(run);
  const severity = "medium";

  const isOrderly = signal === "SIGPIPE" || signal === fault.expectedSignal;
  const hasDied = signal ? !isOrderly : CHILD_CRASHED.includes(code!);
  const tracedError = hasDied ? undefined : run.tracedError;

  if (stackTrace && !clean.printsStackTrace && tracedError === "caught") {
    yield { kind: "crash", severity: "low", tracedError, words: `caught the error, and ${ended} with its stack trace` };
  } else if (stackTrace && !clean.printsStackTrace) {
    yield { kind: "crash", severity, tracedError, words: `${ended} with a ${stackTrace} stack trace` };
  } else if (hasDied) {
    yield { kind: "crash", severity, words: `crashed: it ${ended}` };
  } else if (code && !fault.excusesSilence?.(point) && !clean.usualOutput.hasMessage(run)) {
    yield { kind: "no_message", severity, words: `${ended} without saying why` };
  }

  if (leak) yield { kind: "leak", severity, words: `${ended} with ${leak.summary}` };
}
