import { entryAt } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { mismatch } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import { inspect, matchOf } from "./checks/paths.ts";
import type { StepContext } from "./context.ts";

/** Fails if anything is at a path, or matches it as a pattern. */
export function runPathAbsent(test: StepContext, { pathAbsent: path }: ParsedStep<"pathAbsent">): void {
  test.record.note(`pathAbsent ${path}`);
  const absolute = test.resolve(path);

  const entry = inspect(absolute, entryAt);
  if (entry) {
    const found = entry.isDirectory ? "a folder" : entry.isSymlink ? "a symlink" : `a file of ${entry.size} bytes`;
    throw new TestFailure(mismatch(`${path} exists`, `nothing at ${absolute}`, found));
  }

  const match = inspect(absolute, () => matchOf(test, path));
  if (match === undefined) return;
  throw new TestFailure(mismatch(`${path} matches something`, `nothing like ${absolute}`, match));
}
