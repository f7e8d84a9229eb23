import { type Comparison, fieldName, firstDifference } from "../base/data.ts";
import { diffText } from "../base/diff.ts";
import { attempt } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import type { Observation } from "../plan/job.ts";
import type { TestMeta } from "../plan/types.ts";
import type { Addition, Finished } from "../suite/unit_runner.ts";

const NUMBER = /(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)/;
const FIX = "make the targets agree; if the difference is harmless, list the field in ignore, or set a tolerance";

/** `info.time`, `enemies[*].id` or `enemies.*.id`, within a reply or JSON output; or `stdout` or `exit_code` whole. */
function ignoring(patterns: readonly string[]): Comparison["ignore"] {
  const parsed = patterns.map((pattern) => pattern.split(/[.[\]]+/).filter(Boolean));
  const fits = (keys: readonly string[], path: readonly string[]): boolean =>
    keys.length > 0 && keys.length === path.length && keys.every((key, index) => key === "*" || key === path[index]);
  return (path) => parsed.some((keys) => fits(keys, path) || fits(keys, path.slice(1)));
}

function isCloseText(left: string, right: string, tolerance: number): boolean {
  const pieces = (text: string): unknown[] =>
    text.split(NUMBER).map((piece, index) => index % 2 ? Number(piece) : piece);
  return firstDifference(pieces(left), pieces(right), { tolerance }) === undefined;
}

/** The values to compare. Stderr is left out, since implementations word their messages differently. */
function comparable(left: Observation, right: Observation, meta: TestMeta): [unknown, unknown] {
  const [first, second] = [left, right].map(({ values: { stderr: _, ...rest } }): Record<string, unknown> => rest);
  const [before, after] = [left.values.stdout, right.values.stdout];
  if (before === undefined || after === undefined || (!meta.ignore && !meta.tolerance)) return [first, second];
  const [leftData, rightData]: unknown[] = [before, after].map((text) => attempt(() => JSON.parse(text)));
  if (typeof leftData === "object" && typeof rightData === "object") {
    [first.stdout, second.stdout] = [leftData, rightData];
  } else if (meta.tolerance && isCloseText(before, after, meta.tolerance)) second.stdout = before;
  return [first, second];
}

async function divergence(reference: Finished, other: Finished): Promise<Problem | undefined> {
  const { meta } = other.variant;
  const [ours, theirs] = [other, reference].map(({ variant }) => variant.target!.name);
  const [expected, actual] = [reference, other].map(({ outcome }) => outcome.observations ?? []);
  const how = { tolerance: meta.tolerance, ignore: ignoring(meta.ignore ?? []) };
  for (let index = 0; index < Math.min(expected.length, actual.length); index++) {
    const difference = firstDifference(...comparable(expected[index], actual[index], meta), how);
    if (!difference) continue;
    const { left, right, path } = difference;
    const field = fieldName(path);
    const show = (value: unknown, target: string): string =>
      `${value === undefined ? `no ${field}` : `${field} = ${quote(value)}`} (${target})`;
    const isText = typeof left === "string" && typeof right === "string" && `${left}${right}`.includes("\n");
    return {
      kind: "parity",
      summary: `${ours} differs from ${theirs}, first in ${field} at ${actual[index].step}`,
      expected: show(left, theirs),
      actual: show(right, ours),
      details: isText ? await diffText(left, right, [theirs, ours]) : undefined,
      fix: FIX,
    };
  }
  // A target that failed stopped early, and has said why already.
  if (expected.length === actual.length || [reference, other].some(({ outcome }) => outcome.problems.length > 0)) {
    return;
  }
  const extra = expected.at(actual.length) ?? actual[expected.length];
  const summary = `${ours} differs from ${theirs}: only ${
    expected.length > actual.length ? theirs : ours
  } got to ${extra.step}`;
  return { kind: "parity", summary, fix: FIX };
}

/** Holds each target against the first one that passed its own checks, or else against the first. */
export async function compareTargets(finished: readonly Finished[]): Promise<Addition[]> {
  const ran = finished.filter(({ outcome }) => outcome.skipReason === undefined);
  const reference = ran.find(({ outcome }) => outcome.problems.length === 0) ?? ran[0];
  return await Promise.all(finished.map(async (one): Promise<Addition> => {
    if (!ran.includes(one)) return { problems: [] };
    if (one.outcome.problems.length === 0 && !one.outcome.observations?.length) {
      const summary = "the test has compare, but ran no command and sent no request, so nothing was compared";
      return {
        problems: [{ kind: "error", summary, fix: "talk to the target through steps, ctx.runner or ctx.session" }],
      };
    }
    if (ran.length === 1) {
      return { problems: [], notes: one.variant.target ? ["not compared: no other target ran"] : [] };
    }
    const problem = one === reference ? undefined : await divergence(reference, one);
    return { problems: problem ? [problem] : [] };
  }));
}
