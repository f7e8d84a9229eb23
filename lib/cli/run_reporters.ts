import { dirname } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import type { SuiteConfig } from "../config/types.ts";
import { noticeReporter, textReporter } from "../report/console.ts";
import { githubReporter } from "../report/github.ts";
import { jsonReport } from "../report/json.ts";
import { junitReport } from "../report/junit.ts";
import { logReporter } from "../report/logs.ts";
import { ON_GITHUB, stderr, stdout } from "../report/output.ts";
import { progressReporter } from "../report/progress.ts";
import { tapReporter } from "../report/tap.ts";
import type { Invocation } from "../report/wording.ts";
import type { Reporter, RunSummary } from "../suite/events.ts";
import type { RunChoices } from "./run_options.ts";

type Verbosities = Pick<SuiteConfig, "consoleVerbosity" | "logVerbosity">;

function formatReporter(format: RunChoices["format"], verbosities: Verbosities, invocation: Invocation): Reporter {
  if (format === "text") return textReporter(verbosities.consoleVerbosity, invocation);
  if (format === "tap") return tapReporter(invocation);
  return (event) => {
    if (event.type === "run_finished") stdout.line(jsonReport(event.summary, invocation.repoRoot));
  };
}

/** All the reporters of a run as one. They are in the order that keeps the summary line last. */
export function combinedReporter(
  format: RunChoices["format"],
  verbosities: Verbosities,
  invocation: Invocation,
): Reporter {
  const reporters = [
    ...verbosities.consoleVerbosity === "quiet" ? [] : [progressReporter()],
    logReporter(verbosities.logVerbosity, invocation),
    noticeReporter,
    // GitHub reads both streams, and a machine's format must be alone on stdout.
    ...ON_GITHUB ? [githubReporter(format === "text" ? stdout : stderr, invocation)] : [],
    formatReporter(format, verbosities, invocation),
  ];
  return (event) => reporters.forEach((reporter) => reporter(event));
}

/** Writes the JUnit report. If that fails so does the run, since a missing or stale report would mislead. */
export function withJunitWritten(path: string, summary: RunSummary, invocation: Invocation): RunSummary {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, junitReport(summary, invocation));
    return summary;
  } catch (error) {
    const refusal = new Refusal(
      `cannot write the JUnit report ${path}: ${reasonOf(error)}`,
      "give --junit a writable file",
    );
    return { ...summary, success: false, error: summary.error ?? refusal };
  }
}
