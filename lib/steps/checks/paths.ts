import { basename, dirname } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { attempt, entriesOf, entryAt, isFolder, isWithin } from "../../base/files.ts";
import { TestFailure } from "../../base/problem.ts";
import { clip } from "../../base/text.ts";
import { firstMatch, isGlob } from "../../base/wildcards.ts";
import type { StepContext } from "../context.ts";

/** Looks at a path. If the system will not say, the step fails rather than guess. */
export function inspect<T>(path: string, look: (path: string) => T): T {
  try {
    return look(path);
  } catch (error) {
    const summary = `cannot check ${path}: ${reasonOf(error)}`;
    const fix = error instanceof Deno.errors.NotCapable
      ? "use a command step, such as test -e PATH or cat PATH"
      : "correct the path, or make it and its folders readable";
    throw new TestFailure({ kind: "error", summary, fix });
  }
}

/** Says what is there in place of a missing path, which usually shows the slip at once. */
export function describeAbsence(path: string): string {
  if (inspect(path, entryAt)) return isFolder(path) ? "a folder" : "a broken symlink or a special file";

  let folder = dirname(path);
  while (!isFolder(folder)) folder = dirname(folder);

  const names = (attempt(() => entriesOf(folder)) ?? []).map(({ name }) => name).sort();
  const content = names.length > 0 ? `holds ${clip(names.join(", "), 300)}` : "is empty";
  return `nothing there; ${basename(folder)}/ ${content}`;
}

/** The first thing that a step's path matches as a glob. The folder that the test works in is no part of the glob. */
export function matchOf(test: StepContext, path: string): string | undefined {
  if (!isGlob(path)) return undefined;
  const absolute = test.resolve(path);
  return firstMatch(absolute, [test.workdir, test.settings.repoRoot].find((root) => isWithin(absolute, root)) ?? "/");
}
