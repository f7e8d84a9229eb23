import { join } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, displayPath, entryAt, replaceFile } from "../base/files.ts";
import { stateDir } from "../config/state_dir.ts";
import type { Project } from "../config/types.ts";
import * as z from "../deps/zod.ts";
import type { TestResult } from "./events.ts";

/** For each config of a repo, the tests whose latest result was a failure. */
type State = { version: 1; suites: Record<string, string[]> };

function statePath({ repoRoot }: Project): string {
  return join(stateDir(repoRoot), "last_failed.json");
}

function suiteKey({ configPath, repoRoot }: Project): string {
  return displayPath(configPath ?? repoRoot, repoRoot);
}

function readState(project: Project): State {
  const path = statePath(project);
  if (!entryAt(path)) return { version: 1, suites: {} };
  const schema = z.object({ version: z.literal(1), suites: z.record(z.string(), z.array(z.string())) });
  const state = schema.safeParse(attempt(() => JSON.parse(Deno.readTextFileSync(path)))).data;
  if (state) return state;
  throw new Refusal(`${path} is damaged, or was written by a newer badguys`, "run once without --last-failed");
}

/** The names of the tests that failed when they last ran. */
export function readLastFailed(project: Project): Set<string> {
  return new Set(readState(project).suites[suiteKey(project)]);
}

/**
 * Updates that list. A test that was not selected keeps its place in it, and one that was but `neverRan`
 * gets one: it is not known to pass.
 */
export function saveLastFailed(
  project: Project,
  results: readonly TestResult[],
  neverRan: readonly string[] = [],
): void {
  const readable = attempt(() => readState(project));
  const state = readable ?? { version: 1, suites: {} };
  const before = state.suites[suiteKey(project)] ?? [];
  const failed = new Set([...before, ...neverRan]);
  for (const { name, status } of results) {
    if (status === "failed") failed.add(name);
    else if (status === "passed") failed.delete(name);
  }
  if (readable && failed.size === 0 && before.length === 0) return;
  state.suites[suiteKey(project)] = [...failed];
  const path = statePath(project);
  try {
    replaceFile(path, `${JSON.stringify(state, null, 2)}\n`);
  } catch (error) {
    throw new Refusal(`cannot record the failures in ${path}: ${reasonOf(error)}`, "remove it, or make it writable");
  }
}
