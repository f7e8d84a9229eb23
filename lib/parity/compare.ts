import { type Difference, fieldName } from "../base/data.ts";
import { diffText } from "../base/diff.ts";
import type { Problem } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import type { Addition, Finished } from "../suite/unit_runner.ts";
import { stepDifference } from "./difference.ts";

const FIX = "make the targets agree; if the difference is harmless, list the field in ignore, or set a tolerance";

const NOTHING_TO_COMPARE: Problem = {
  kind: "error",
  summary: "the test has compare, but ran no command and sent no request, so nothing was compared",
  fix: "talk to the target through steps, ctx.runner or ctx.session",
};

const TARGET_UNUSED: Problem = {
  kind: "error",
  summary: "the test has compare, but never used its target, so the targets would always agree",
  fix: "start it with argv: [...ctx.target.cmd, ...], or talk to it through ctx.session()",
};

/** Why a result cannot be compared, if so. A TOML test's use of its target was checked when it was read. */
function flawOf({ variant, outcome }: Finished): Problem | undefined {
  if (!outcome.observations?.length) return NOTHING_TO_COMPARE;
  return variant.instantiate || outcome.usedTarget ? undefined : TARGET_UNUSED;
}

async function describe({ left, right, path }: Difference, step: string, names: [string, string]): Promise<Problem> {
  const [theirs, ours] = names;
  const field = fieldName(path);
  const show = (value: unknown, target: string): string =>
    `${value === undefined ? `no ${field}` : `${field} = ${quote(value)}`} (${target})`;
  const isText = typeof left === "string" && typeof right === "string" && `${left}${right}`.includes("\n");
  return {
    kind: "parity",
    summary: `${ours} differs from ${theirs}, first in ${field} at ${step}`,
    expected: show(left, theirs),
    actual: show(right, ours),
    details: isText ? await diffText(left, right, names) : undefined,
    fix: FIX,
  };
}

function hasFailed({ outcome }: Finished): boolean {
  return outcome.problems.length > 0;
}

async function divergence(reference: Finished, other: Finished): Promise<Problem | undefined> {
  const { ignore, tolerance } = other.variant.meta;
  const [theirs, ours] = [reference, other].map(({ variant }) => variant.target!.name);
  const [expected, actual] = [reference, other].map(({ outcome }) => outcome.observations ?? []);
  const shared = Math.min(expected.length, actual.length);
  for (let index = 0; index < shared; index++) {
    const difference = stepDifference(expected[index].values, actual[index].values, { ignore, tolerance });
    if (difference) return await describe(difference, actual[index].step, [theirs, ours]);
  }
  // A target that failed stopped early, and has said why already.
  if (expected.length === actual.length || hasFailed(reference) || hasFailed(other)) return undefined;
  const [name, { step }] = expected.length > shared ? [theirs, expected[shared]] : [ours, actual[shared]];
  return { kind: "parity", summary: `${ours} differs from ${theirs}: only ${name} got to ${step}`, fix: FIX };
}

/** Holds each target against the first one that passed its own checks, or else against the first. */
export async function compareTargets(finished: readonly Finished[]): Promise<Addition[]> {
  const ran = finished.filter(({ outcome }) => outcome.skipReason === undefined);
  const observed = ran.filter((one) => !flawOf(one));
  const reference = observed.find((one) => !hasFailed(one)) ?? observed[0];
  return await Promise.all(finished.map(async (one): Promise<Addition> => {
    if (!observed.includes(one)) return { problems: ran.includes(one) && !hasFailed(one) ? [flawOf(one)!] : [] };
    if (observed.length === 1) return { problems: [], notes: ["not compared: no other target gave a result"] };
    const problem = one === reference ? undefined : await divergence(reference, one);
    return { problems: problem ? [problem] : [] };
  }));
}
