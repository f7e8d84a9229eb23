import { isFile, isFolder } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { mismatch } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import { FileContent } from "../process/capture.ts";
import { checkContent } from "./checks/expectations.ts";
import { describeAbsence, inspect } from "./checks/paths.ts";
import type { StepContext } from "./context.ts";

function checkMode(file: string, path: string, wanted: number): void {
  const actual = inspect(path, Deno.statSync).mode! & 0o7777;
  if (actual === wanted) return;

  const octal = (mode: number): string => `0o${mode.toString(8).padStart(3, "0")}`;
  throw new TestFailure(
    mismatch(`${file} has mode ${octal(actual)}`, `mode ${octal(wanted)}`, `mode ${octal(actual)}`),
  );
}

/** Checks a file's content and mode. A mode alone may also be a folder's. */
export async function runFile(test: StepContext, { file, content: matcher, mode }: ParsedStep<"file">): Promise<void> {
  test.record.note(`file ${file}`);
  const path = test.resolve(file);
  if (!isFile(path) && !(matcher === undefined && isFolder(path))) {
    throw new TestFailure(mismatch(`there is no file ${file}`, `a file at ${path}`, describeAbsence(path)));
  }

  if (mode !== undefined) checkMode(file, path, mode);
  if (matcher === undefined) return;

  using content = inspect(path, () => new FileContent(path));
  const found = await checkContent(test, matcher, content, "content", `the file ${file}`);
  if (found) throw new TestFailure(found);
}
