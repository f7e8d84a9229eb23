// A difference, in words.
import { diffText } from "../base/diff.ts";
import type { Problem } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import { MOST_IN_MEMORY_BYTES } from "../process/capture.ts";
import { nameOf } from "./fields.ts";
import { Remark } from "./file_differences.ts";
import type { Divergence } from "./pair.ts";

const FIX = "make the targets agree, or list the field in known_differences; if it is harmless, in ignore";

/** Texts up to this length are quicker to read as two literals than as a diff. */
const SHORT_TEXT = 60;

function tooLongProblem({ names: [theirs, ours], step, difference }: Divergence): Problem {
  const limit = `${MOST_IN_MEMORY_BYTES / 2 ** 20} MB a command and four times that a test`;
  return {
    kind: "error",
    summary: `${difference!.root} of ${ours} and ${theirs} differs at ${step}, and is too long for ignore or tolerance`,
    fix: `they apply up to ${limit}: print less at a time, or mask what varies with suite.redact`,
  };
}

/** The failure of a target that differs from its reference. With `isBrief`, short texts get no diff. */
export async function describe(divergence: Divergence, isBrief = false): Promise<Problem> {
  const { names, step, difference, onlyIn } = divergence;
  const [theirs, ours] = names;
  if (!difference) {
    const summary = `${ours} differs from ${theirs}: only ${onlyIn} got to ${step}`;
    return { kind: "parity", summary, fix: "make the test take the same steps with every target" };
  }
  if (divergence.isTooLong) return tooLongProblem(divergence);

  const { left, right } = difference;
  const field = nameOf(difference);
  const show = (value: unknown, target: string): string => {
    if (value === undefined) return `no ${field} (${target})`;
    // Odd bytes are already spelled out as `\xNN`, which needs no second backslash.
    const text = value instanceof Remark ? value.text : quote(value).replace(/\\(\\x[\da-f]{2})/g, "$1");
    return `${field} = ${text} (${target})`;
  };
  const isText = typeof left === "string" && typeof right === "string" && `${left}${right}`.includes("\n");
  const needsDiff = isText && !(isBrief && Math.max(left.length, right.length) <= SHORT_TEXT);
  return {
    kind: "parity",
    summary: `${ours} differs from ${theirs}, first in ${field} at ${step}`,
    expected: show(left, theirs),
    actual: show(right, ours),
    details: needsDiff ? await diffText(left, right, names) : undefined,
    fix: FIX,
  };
}

/** The note on a difference in a part that `compare = true` leaves out. */
export function describeLeftOut({ names: [theirs], step, difference }: Divergence): string {
  return `differs from ${theirs} in ${nameOf(difference!)} at ${step}; only compare = "all" would fail that`;
}
