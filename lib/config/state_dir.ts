import { join, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import type { Project } from "./types.ts";

/** The folder for everything that badguys keeps in a repo. */
export function stateDir(repoRoot: string): string {
  return join(repoRoot, ".badguys");
}

/** The central log of a run. */
export function centralLogPath({ repoRoot, config }: Pick<Project, "repoRoot" | "config">, runId: string): string {
  return resolve(repoRoot, config.suite.centralLogPattern.replaceAll("{run_id}", runId));
}

/** Makes badguys's folder, with a `.gitignore` that keeps it out of `git status`. */
export function prepareStateDir(repoRoot: string): string {
  const folder = stateDir(repoRoot);
  const ignoreFile = join(folder, ".gitignore");
  try {
    Deno.mkdirSync(folder, { recursive: true });
    if (!entryAt(ignoreFile)) Deno.writeTextFileSync(ignoreFile, "*\n");
  } catch (error) {
    throw new Refusal(`cannot create ${folder}: ${reasonOf(error)}`, "make the repo root writable");
  }
  return folder;
}
