// The shipped suites share the checkout's lock and logs, so self-tests run a copy of them.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT, TempProject } from "../support/project.ts";

export function copyOfSuites(): TempProject {
  const project = new TempProject({}, "a copy é");
  cpSync(join(ROOT, "suites"), project.path("suites"), { recursive: true });
  return project;
}

/** Breaks the copy on purpose. It changes one piece of a file, which must be there exactly once. */
export function sabotage(project: TempProject, path: string, from: string, to: string): void {
  const pieces = project.read(path).split(from);
  assert.equal(pieces.length, 2, `expected one ${from} in ${path}`);
  project.write({ [path]: pieces.join(to) });
}
