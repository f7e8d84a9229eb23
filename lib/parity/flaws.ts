// Comparisons that could never fail, and so must not pass.
import type { Problem } from "../base/problem.ts";
import { type ComparedPart, comparedParts } from "../model/comparison.ts";
import type { Observation } from "../model/job.ts";
import type { Finished } from "../suite/unit_runner.ts";

const NOTHING_TO_COMPARE: Problem = {
  kind: "error",
  summary: "the test has compare, but ran no command and sent no request, so nothing was compared",
  fix: "talk to the target through steps, ctx.runner or ctx.session",
};

const NO_SUCH_PART: Problem = {
  kind: "error",
  summary: "no step of the test gives a part that compare names, so nothing was compared",
  fix: `a command gives "exit_code", "stdout" and "stderr", and a request gives "replies"`,
};

const TARGET_UNUSED: Problem = {
  kind: "error",
  summary: "the test has compare, but never used its target, so the targets would always agree",
  fix: "start it with argv: [...ctx.target.cmd, ...], or talk to it through ctx.session()",
};

const INPUT_UNUSED: Problem = {
  kind: "error",
  summary: "the test has casesFrom, but never read ctx.vars.input, so all its cases do the same",
  fix: "pass it on, as in argv: [...ctx.target.cmd, ctx.vars.input]",
};

function gives({ values }: Observation, part: ComparedPart): boolean {
  return part === "files" || (part === "replies" ? "reply" : part) in values;
}

/** Why a result cannot be compared, if so. A TOML test's use of its target and input was checked when it was read. */
export function flawOf({ variant, outcome }: Finished): Problem | undefined {
  const { observations = [] } = outcome;
  if (observations.length === 0) return NOTHING_TO_COMPARE;

  const parts = comparedParts(variant.meta);
  if (!observations.some((observation) => parts.some((part) => gives(observation, part)))) return NO_SUCH_PART;

  if (variant.instantiate) return undefined;
  if (!outcome.usedTarget) return TARGET_UNUSED;
  return variant.input && !outcome.usedInput ? INPUT_UNUSED : undefined;
}
