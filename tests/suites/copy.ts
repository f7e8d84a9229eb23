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

/** Breaks the copy on purpose. */
export function sabotage(project: TempProject, file: string, from: string, to: string): void {
  const text = project.read(file);
  assert.ok(text.includes(from), `${file} no longer holds: ${from}`);
  project.write({ [file]: text.replace(from, () => to) });
}
