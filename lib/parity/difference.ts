// Where two targets differ in what one command or request gave.
import { isTable } from "../base/data.ts";
import { parseExactly } from "../base/exact_json.ts";
import { attempt } from "../base/files.ts";
import { comparedParts, type ComparisonFields } from "../model/comparison.ts";
import type { Observation } from "../model/job.ts";
import type { StreamName } from "../process/command.ts";
import { isCloseText } from "./amounts.ts";
import { type Field, type FieldDifference, type FieldMatcher, ignoreMatcher, isWholePart, rootOf } from "./fields.ts";
import type { NameMasker } from "./own_names.ts";

type Values = Observation["values"];

/** What a test lets two targets disagree on. */
export class Leeway {
  readonly tolerance?: number;
  readonly #patterns: readonly string[];
  readonly #matchers: readonly FieldMatcher[];

  constructor(fields: ComparisonFields, readonly maskNames: NameMasker = (left, right) => [left, right]) {
    this.tolerance = fields.tolerance;
    this.#patterns = fields.ignore ?? [];
    this.#matchers = this.#patterns.map((pattern) => ignoreMatcher(pattern, comparedParts(fields)));
  }

  ignores(field: Field): boolean {
    return this.#matchers.some((matches) => matches(field));
  }

  /** Whether the test has asked for a stream to be read as data. Leaving out some other part does not ask for that. */
  readsAsData(stream: StreamName): boolean {
    const isForStream = (pattern: string): boolean => !isWholePart(pattern) && (rootOf(pattern) ?? stream) === stream;
    return this.tolerance !== undefined || this.#patterns.some(isForStream);
  }

  /** Two plain texts as they are to be shown; undefined if they count as the same. */
  textDifference(left: string, right: string, areMessages = false): [string, string] | undefined {
    if (left === right) return undefined;

    const [ours, theirs] = this.maskNames(left, right, areMessages);
    const areClose = this.tolerance !== undefined && isCloseText(ours, theirs, this.tolerance);
    return ours === theirs || areClose ? undefined : [ours, theirs];
  }
}

/** Own fields only, since data may have a key such as "constructor". */
function valueAt(data: unknown, key: string): unknown {
  return Object.getOwnPropertyDescriptor(data, key)?.value;
}

function sharedKeys(left: unknown, right: unknown): string[] | undefined {
  if (Array.isArray(left) && Array.isArray(right)) return Object.keys(left.length > right.length ? left : right);
  return isTable(left) && isTable(right) ? Object.keys({ ...left, ...right }) : undefined;
}

function areSameLeaves(left: unknown, right: unknown, leeway: Leeway): boolean {
  if (typeof left === "number" && typeof right === "number") return Math.abs(left - right) <= (leeway.tolerance ?? 0);
  if (typeof left !== "string" || typeof right !== "string") return false;

  const [ours, theirs] = leeway.maskNames(left, right);
  return ours === theirs;
}

/** Every leaf at which two pieces of JSON differ, ignored or not. It does not recurse, as data may be very deep. */
function* leafDifferences(whole: FieldDifference, leeway: Leeway): Generator<FieldDifference> {
  const pending = [whole];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const keys = sharedKeys(next.left, next.right);
    if (!keys && next.left !== next.right && !areSameLeaves(next.left, next.right, leeway)) yield next;

    for (const key of keys?.reverse() ?? []) {
      const [left, right] = [valueAt(next.left, key), valueAt(next.right, key)];
      if (left !== right) pending.push({ ...next, path: [...next.path, key], left, right });
    }
  }
}

/** Observed text has these spelled out as `\xNN`, which JSON does not know. */
const SPELLED_IN_JSON: Record<string, string> = { "\\x0d": "\r", "\\x7f": "\x7f", "\\x5c": "\\" };

/** Output as one JSON table or list, or as one on each line; undefined if it is neither. */
function documentsIn(observed: string): unknown[] | undefined {
  const text = observed.replace(/\\x(?:0d|7f|5c)/g, (spelled) => SPELLED_IN_JSON[spelled]);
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

/** Whether a command's messages went to stdout: a transcript has one stream, and so has a failure under `2>&1`. */
function hasMergedStreams({ stderr, exit_code }: Values): boolean {
  return stderr === undefined || (stderr === "" && exit_code !== 0);
}

function* streamDifferences(root: StreamName, sides: [Values, Values], leeway: Leeway): Generator<FieldDifference> {
  const [left, right] = sides.map((values) => values[root]!);
  if (left === right || leeway.ignores({ root, path: [] })) return;

  const areMessages = root === "stderr" || sides.every(hasMergedStreams);
  const [ours, theirs] = leeway.maskNames(left, right, areMessages);
  if (ours === theirs) return;
  const asText = { root, path: [], left: ours, right: theirs };

  const [before, after] = [left, right].map(documentsIn);
  if (!before || before.length !== after?.length) {
    if (leeway.textDifference(left, right, areMessages)) yield asText;
    return;
  }

  let isSameData = true;
  for (const [index, document] of before.entries()) {
    const line = before.length > 1 ? index + 1 : undefined;
    for (const found of leafDifferences({ root, path: [], line, left: document, right: after[index] }, leeway)) {
      isSameData = false;
      yield found;
    }
  }
  // The same data in another layout.
  if (isSameData && !leeway.readsAsData(root)) yield asText;
}

function* allDifferences(left: Values, right: Values, root: Field["root"], leeway: Leeway): Generator<FieldDifference> {
  if (root === "files") return;

  const [ours, theirs] = [left[root], right[root]];
  const whole = { root, path: [], left: ours, right: theirs };
  if (root === "reply") yield* leafDifferences(whole, leeway);
  else if (typeof ours === "string" && typeof theirs === "string" && (root === "stdout" || root === "stderr")) {
    yield* streamDifferences(root, [left, right], leeway);
  } else if (ours !== theirs) yield whole;
}

/** Where two targets differ under one root of one step, but for what the test ignores. */
export function* stepDifferences(
  left: Values,
  right: Values,
  root: Field["root"],
  leeway: Leeway,
): Generator<FieldDifference> {
  for (const difference of allDifferences(left, right, root, leeway)) {
    if (!leeway.ignores(difference)) yield difference;
  }
}
