import { basename, dirname } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { attempt, entriesOf, entryAt, isFile, isFolder, unlessMissing } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { clip } from "../base/text.ts";
import { FileContent } from "../process/capture.ts";
import { checkContent } from "./expectations.ts";
import { mismatch } from "./matcher.ts";
import type { Stage } from "./stage.ts";
import type { FileStep, WriteStep } from "./types.ts";
import { firstMatch } from "./wildcards.ts";

/** Looks at a path. If the system will not say, the step fails rather than guess. */
function inspect<T>(path: string, look: (path: string) => T): T {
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

/** What stands in place of a missing path: it usually shows the slip at once. */
function describeAbsence(path: string): string {
  if (inspect(path, entryAt)) return isFolder(path) ? "a folder" : "a broken symlink or a special file";
  let folder = dirname(path);
  while (!isFolder(folder)) folder = dirname(folder);
  const names = (attempt(() => entriesOf(folder)) ?? []).map(({ name }) => name).sort();
  return `nothing there; ${basename(folder)}/ ${
    names.length > 0 ? `holds ${clip(names.join(", "), 300)}` : "is empty"
  }`;
}

/** Runs a `pathExists` step. */
export function expectPath(stage: Stage, path: string): void {
  const absolute = stage.resolve(path);
  if (inspect(absolute, () => unlessMissing(() => Deno.statSync(absolute)))) return;
  throw new TestFailure(mismatch(`${path} does not exist`, `something at ${absolute}`, describeAbsence(absolute)));
}

/** Runs a `pathAbsent` step. */
export function expectNoPath(stage: Stage, path: string): void {
  const absolute = stage.resolve(path);
  const entry = inspect(absolute, entryAt);
  if (!entry) {
    const meant = /[*?]/.test(path) ? firstMatch(absolute, "/") : undefined;
    if (meant === undefined) return;
    throw new TestFailure(mismatch(`${path} matches something`, `nothing like ${absolute}`, meant));
  }
  const found = entry.isDirectory ? "a folder" : entry.isSymlink ? "a symlink" : `a file of ${entry.size} bytes`;
  throw new TestFailure(mismatch(`${path} exists`, `nothing at ${absolute}`, found));
}

/** Runs a `write` step. */
export function writeFile(stage: Stage, { write, content, mode }: WriteStep): void {
  const path = stage.resolve(write);
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content, { mode });
  } catch (error) {
    const summary = `cannot write ${write}: ${reasonOf(error)}`;
    throw new TestFailure({ kind: "error", summary, fix: "correct the path, or what an earlier step put there" });
  }
}

/** Runs a `file` step. */
export async function expectContent(stage: Stage, { file, content: matcher }: FileStep): Promise<void> {
  const path = stage.resolve(file);
  if (!isFile(path)) {
    throw new TestFailure(mismatch(`there is no file ${file}`, `a file at ${path}`, describeAbsence(path)));
  }
  using content = inspect(path, () => new FileContent(path));
  const found = await checkContent(stage, matcher, content, "content", `the file ${file}`);
  if (found) throw new TestFailure(found);
}
