// The problems that either a lane or, once that is lost, the coordinator reports.
import type { Problem } from "../base/problem.ts";
import { count } from "../base/text.ts";

/** The problem of a test that the operator cut short. */
export const INTERRUPTED: Problem = {
  kind: "error",
  summary: "the test was interrupted by a signal",
  fix: "run it again; if nobody stopped the run, the tool signalled its parent process",
  isInterruption: true,
};

/** The problem of a test that outran its time. */
export function timeoutProblem(seconds: number): Problem {
  const fix = "find out what it waits for, or raise the test's timeout";
  return {
    kind: "timeout",
    summary: `the test timed out after ${seconds}s, and was ended with all that it started`,
    fix,
  };
}

/** The problem of processes that outlived their test. */
export function leakProblem(processes: readonly string[], survivors: readonly number[] = []): Problem {
  const more = processes.length > 20 ? [`… and ${processes.length - 20} more`] : [];
  const fate = survivors.length > 0 ? `could NOT end pid ${survivors.join(", ")}` : "now ended";
  return {
    kind: "leak",
    summary: `${count(processes.length, "process", "processes")} left running (${fate}): ${processes[0]}`,
    details: [...processes.slice(1, 20), ...more].join("\n"),
    fix: "make the tool or the test stop it; if it is meant to stay, list it in expected_daemons",
  };
}

/** The problem of a test that printed too much. */
export function outputCapProblem(megabytes: number): Problem {
  return {
    kind: "error",
    summary: `the output passed the cap of ${megabytes} MB for one test, so the test was ended`,
    fix: "look for an endless loop; if it really prints that much, raise suite.max_output_mb",
  };
}
