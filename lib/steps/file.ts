import { isFile } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { mismatch } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import { FileContent } from "../process/capture.ts";
import { checkContent } from "./checks/expectations.ts";
import { describeAbsence, inspect } from "./checks/paths.ts";
import type { StepContext } from "./context.ts";

/** Checks a file's content. */
export async function runFile(test: StepContext, { file, content: matcher }: ParsedStep<"file">): Promise<void> {
  test.record.note(`file ${file}`);
  const path = test.resolve(file);
  if (!isFile(path)) {
    throw new TestFailure(mismatch(`there is no file ${file}`, `a file at ${path}`, describeAbsence(path)));
  }

  using content = inspect(path, () => new FileContent(path));
  const found = await checkContent(test, matcher, content, "content", `the file ${file}`);
  if (found) throw new TestFailure(found);
}
