// Mistakes in a compared test that its schema cannot see.
import { Refusal } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import { suggest } from "../base/suggest.ts";
import type { Variant } from "../formats/variants.ts";
import { comparedParts, type KnownDifference } from "../model/comparison.ts";
import type { TestMeta } from "../model/types.ts";
import { FILE_PATTERN_FORMS, isFilePattern, isWholePart, knownField, PART_OF_ROOT, rootOf } from "./fields.ts";
import { MOST_VARIED_MB } from "./inputs.ts";
import { isCase } from "./known.ts";

type Objection = [what: string, fix: string];

/** The entry of `ignore` that names a whole part which is not compared anyway, if any. */
export function idleIgnore(meta: TestMeta): string | undefined {
  const parts = comparedParts(meta);
  return meta.ignore?.find((pattern) => isWholePart(pattern) && !parts.includes(PART_OF_ROOT[rootOf(pattern)!]));
}

function ignoreMistake(meta: TestMeta): Objection | undefined {
  const idle = idleIgnore(meta);
  // With `true` it may be a key in JSON, and draws a warning instead.
  if (idle !== undefined && meta.compare !== true) {
    return [`ignore: "${idle}" is not compared anyway`, `remove it; for a key in JSON, write "stdout.${idle}"`];
  }

  if (!comparedParts(meta).includes("files")) return undefined;
  const malformed = meta.ignore?.find((pattern) => rootOf(pattern) === "files" && !isFilePattern(pattern));
  return malformed === undefined ? undefined : [`ignore: "${malformed}" names no file`, `write ${FILE_PATTERN_FORMS}`];
}

function fieldMistake(field: string, meta: TestMeta): Objection | undefined {
  const root = rootOf(knownField(field));
  if (root === undefined) {
    return [`"${field}" is no field`, `start it with the part that differs: ${Object.keys(PART_OF_ROOT).join(", ")}`];
  }
  if (root === "files" && !isFilePattern(field)) return [`"${field}" names no file`, `write ${FILE_PATTERN_FORMS}`];

  if (!comparedParts(meta).includes(PART_OF_ROOT[root])) {
    return [`"${field}" is not compared`, `add "${PART_OF_ROOT[root]}" to compare, or write compare = "all"`];
  }
  const isIgnored = meta.ignore?.some((pattern) => pattern === field || pattern === root);
  return isIgnored ? [`"${field}" is ignored, so it never differs`, "take it out of one of the two"] : undefined;
}

function knownMistake(known: KnownDifference, variants: readonly Variant[]): Objection | undefined {
  const targets = [...new Set(variants.map(({ target }) => target!.name))];
  if (!targets.includes(known.target)) {
    return [`the test does not run on a target "${known.target}"`, suggest(known.target, targets)];
  }

  if (known.case !== undefined && !variants.some((variant) => isCase(variant, known.case!))) {
    const cases = [...new Set(variants.flatMap(({ caseName }) => caseName ?? []))];
    const fix = cases.length > 0 ? suggest(known.case, cases.slice(0, 1000)) : "remove case: the test has none";
    return [`there is no case "${known.case}"`, fix];
  }
  return undefined;
}

function mistakeIn(variants: readonly Variant[]): Objection | undefined {
  const { mutations, casesFrom, knownDifferences = [] } = variants[0].meta;
  if (mutations !== undefined && casesFrom === undefined) {
    return ["has mutations, but no files to vary", `add cases_from, such as "corpus/*"`];
  }

  const isLarge = ({ input }: Variant): boolean => Deno.statSync(input!.file).size > MOST_VARIED_MB * 2 ** 20;
  const large = mutations ? variants.find(isLarge) : undefined;
  if (large) return [`mutations: ${large.caseName} is above ${MOST_VARIED_MB} MB`, "leave it out of cases_from"];

  // Placeholders can give each case its own patterns.
  const metas = [...new Set(variants.map(({ meta }) => meta))];
  const [inKnown] = [
    ...knownDifferences.map((known) => knownMistake(known, variants)),
    ...metas.flatMap((meta) => meta.knownDifferences?.map(({ field }) => fieldMistake(field, meta))),
  ].filter(Boolean);
  return inKnown ? [`known_differences: ${inKnown[0]}`, inKnown[1]] : metas.map(ignoreMistake).find(Boolean);
}

/** What is wrong with a compared test, given all its variants. */
export function refusalOf(variants: readonly Variant[], repoRoot: string): Refusal | undefined {
  const mistake = mistakeIn(variants);
  return mistake && new Refusal(`${displayPath(variants[0].file, repoRoot)}: ${mistake[0]}`, mistake[1]);
}
