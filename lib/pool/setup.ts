import type { Project } from "../config/types.ts";
import { hostPath } from "../isolation/environment.ts";
import type { RunSetup } from "../model/job.ts";
import { isExecutable } from "../process/find_program.ts";
import { cString, libc } from "../process/libc.ts";
import { surveyPolicy } from "../safety/policy.ts";

/** Nearly every path that the survey tries is missing, and libc says so without the cost of an exception. */
function canRun(path: string): boolean {
  return libc.access(cString(path), 0) === 0 && isExecutable(path);
}

/** Sorts by time, and never collides: `20260131_094502_9f3a6c1e`. */
function newRunId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
  return `${time}_${crypto.randomUUID().slice(0, 8)}`;
}

/** The setup for a new run of a project's tests. */
export function setupFor({ repoRoot, config }: Pick<Project, "repoRoot" | "config">): RunSetup {
  return { repoRoot, config, runId: newRunId(), policy: surveyPolicy(config.safety, hostPath(), canRun) };
}
