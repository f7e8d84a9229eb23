// Comparisons that could never fail, and so must not pass.
import type { Problem } from "../base/problem.ts";
import { type ComparedPart, comparedParts } from "../model/comparison.ts";
import type { Observation } from "../model/job.ts";
import type { TestMeta } from "../model/types.ts";
import type { Finished } from "../suite/unit_runner.ts";
import { isWholePart, rootOf } from "./fields.ts";

const NOTHING_TO_COMPARE: Problem = {
  kind: "error",
  summary: "the test has compare, but ran no command and sent no request, so nothing was compared",
  fix: "talk to the target through steps, ctx.runner or ctx.session",
};

const NO_SUCH_PART: Problem = {
  kind: "error",
  summary: "no step of the test gives a part that compare names, so nothing was compared",
  fix: `a command gives "exit_code", "stdout" and "stderr", and a request gives "replies" and "stderr"`,
};

const ALL_IGNORED: Problem = {
  kind: "error",
  summary: "ignore leaves out every part that the test would compare, so the targets would always agree",
  fix: "take a part out of ignore, add one to compare, or remove compare",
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

function isIgnored(part: ComparedPart, { ignore = [] }: TestMeta): boolean {
  const root = part === "replies" ? "reply" : part;
  return ignore.some((pattern) => isWholePart(pattern) && rootOf(pattern) === root);
}

/** Why a result cannot be compared, if so. A TOML test's use of its target and input was checked when it was read. */
export function flawOf({ variant, outcome }: Finished): Problem | undefined {
  const { observations = [] } = outcome;
  if (observations.length === 0) return NOTHING_TO_COMPARE;

  const results = [...observations, ...outcome.sessionEnds ?? []];
  const given = comparedParts(variant.meta).filter((part) => results.some((result) => gives(result, part)));
  if (given.length === 0) return NO_SUCH_PART;
  if (given.every((part) => isIgnored(part, variant.meta))) return ALL_IGNORED;

  if (variant.instantiate) return undefined;
  if (!outcome.usedTarget) return TARGET_UNUSED;
  return variant.input && !outcome.usedInput ? INPUT_UNUSED : undefined;
}
