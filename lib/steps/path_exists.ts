import { unlessMissing } from "../base/files.ts";
import { hasWildcard } from "../base/glob.ts";
import { TestFailure } from "../base/problem.ts";
import { mismatch } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import { describeAbsence, inspect, matchOf } from "./checks/paths.ts";
import type { StepContext } from "./context.ts";

/** Fails unless something is at a path. */
export function runPathExists(test: StepContext, { pathExists: path }: ParsedStep<"pathExists">): void {
  test.record.note(`pathExists ${path}`);
  const absolute = test.resolve(path);
  if (inspect(absolute, () => unlessMissing(() => Deno.statSync(absolute)))) return;
  // Without a wildcard the path is literal, so that `i.tsx` cannot pass for a missing `[id].tsx`.
  const match = hasWildcard(path) && inspect(absolute, () => matchOf(test, path));
  if (match && unlessMissing(() => Deno.statSync(match))) return;

  throw new TestFailure(mismatch(`${path} does not exist`, `something at ${absolute}`, describeAbsence(absolute)));
}
