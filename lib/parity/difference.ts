import { type Comparison, type Difference, firstDifference } from "../base/data.ts";
import { exactNumber, parseExactly } from "../base/exact_json.ts";
import { attempt } from "../base/files.ts";
import type { Observation } from "../model/job.ts";
import type { TestMeta } from "../model/types.ts";

/** What a test lets its targets disagree on. */
export type Leeway = Pick<TestMeta, "ignore" | "tolerance">;

type Values = Observation["values"];

/** An amount. Digits within a name or a dotted version, as in `v1.10` or `1.10.0`, are text. */
const NUMBER = /(?<!\w|\w\.)(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?!\.?\d)/;

/** `info.time`, `enemies[*].id` or `enemies.*.id`, within `part`; a pattern may also start with that part's name. */
function ignoring(patterns: readonly string[], part: string): NonNullable<Comparison["ignore"]> {
  const parsed = patterns.map((pattern) => pattern.split(/[.[\]]+/).filter(Boolean)).filter(({ length }) => length > 0);
  const within = [...parsed, ...parsed.filter(([first]) => first === part).map((keys) => keys.slice(1))];
  return (path) =>
    within.some((keys) => keys.length === path.length && keys.every((key, at) => key === "*" || key === path[at]));
}

function differenceIn(part: string, left: unknown, right: unknown, leeway: Leeway): Difference | undefined {
  const found = firstDifference(left, right, { ...leeway, ignore: ignoring(leeway.ignore ?? [], part) });
  return found && { ...found, path: [part, ...found.path] };
}

/** Output as one JSON table or list, or as one on each line; undefined if it is neither. */
function documentsIn(text: string): unknown[] | undefined {
  const parse = (source: string): unknown => attempt(() => parseExactly(source));
  const isDocument = (value: unknown): boolean => typeof value === "object" && value !== null;
  const whole = parse(text);
  if (isDocument(whole)) return [whole];
  const documents: unknown[] = [];
  for (const line of text.trimEnd().split("\n")) {
    documents.push(parse(line));
    if (!isDocument(documents.at(-1))) return undefined;
  }
  return documents;
}

function isCloseText(left: string, right: string, tolerance: number): boolean {
  const pieces = (text: string): unknown[] =>
    text.split(NUMBER).map((piece, index) => index % 2 ? exactNumber(piece) : piece);
  return firstDifference(pieces(left), pieces(right), { tolerance }) === undefined;
}

function stdoutDifference(left: string, right: string, leeway: Leeway): Difference | undefined {
  const asText = differenceIn("stdout", left, right, leeway);
  if (!asText) return undefined;
  const [before, after] = [left, right].map(documentsIn);
  if (!before || before.length !== after?.length) {
    return leeway.tolerance && isCloseText(left, right, leeway.tolerance) ? undefined : asText;
  }
  for (const [index, document] of before.entries()) {
    const found = differenceIn("stdout", document, after[index], leeway);
    if (found) return before.length === 1 ? found : { ...found, path: found.path.with(0, `stdout(line ${index + 1})`) };
  }
  // The same data in another layout. Only a test that gives some leeway has asked for its output to be read as data.
  return leeway.ignore || leeway.tolerance !== undefined ? undefined : asText;
}

/** Where two targets first differ in one step. Stderr is left out: implementations word their messages differently. */
export function stepDifference(left: Values, right: Values, leeway: Leeway): Difference | undefined {
  // Exit codes are names, not amounts, so no tolerance applies.
  const exact = { ignore: leeway.ignore };
  return differenceIn("exit_code", left.exit_code, right.exit_code, exact) ??
    differenceIn("signal", left.signal, right.signal, exact) ??
    (left.stdout !== undefined && right.stdout !== undefined
      ? stdoutDifference(left.stdout, right.stdout, leeway)
      : differenceIn("stdout", left.stdout, right.stdout, exact)) ??
    differenceIn("reply", left.reply, right.reply, leeway);
}
