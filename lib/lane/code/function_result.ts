import { isTable } from "../../base/data.ts";
import { TestFailure } from "../../base/problem.ts";
import { resemblesStep } from "../../model/syntax/steps.ts";

/** Whether a function handed back work, which nothing would ever do. */
function isUndoneWork(value: unknown): boolean {
  const isStepOrPlan = (one: unknown): boolean => resemblesStep(one) || (isTable(one) && Array.isArray(one.steps));
  return [value].flat().some(isStepOrPlan) || /Generator]$/.test(Object.prototype.toString.call(value));
}

/** What is wrong with a function's result, if it shows that the author expected something to be done with it. */
function misuseIn(result: unknown): { summary: string; fix: string } | undefined {
  if (result === false) {
    return {
      summary: "the function returned false",
      fix: "a function step checks by throwing, as node:assert does; return nothing",
    };
  }
  if (typeof result === "function") {
    return { summary: "the function returned a function, which would never run", fix: "call it; return nothing" };
  }
  if (!isUndoneWork(result)) return undefined;
  return {
    summary: "the function returned steps or a generator, which would never run",
    fix: "put steps in the plan, or await ctx.runner.run(argv) in the function; return nothing",
  };
}

/** Fails if the result of a function step shows that its author expected something to be done with it. */
export function checkFunctionResult(result: unknown): void {
  const misuse = misuseIn(result);
  if (misuse) throw new TestFailure({ kind: "error", ...misuse });
}
