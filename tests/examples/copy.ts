// The shipped suites share the checkout's lock and logs, so self-tests run a copy of them.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join, parse } from "node:path";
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

/** Adds a test that is another one with one piece changed, so that a single run shows both. */
export function addSabotaged(project: TempProject, path: string, name: string, from: string, to: string): void {
  const { dir, name: oldName, ext } = parse(path);
  const copy = join(dir, name + ext);
  project.write({ [copy]: project.read(path).replace(`"${oldName}"`, `"${name}"`) });
  sabotage(project, copy, from, to);
}
