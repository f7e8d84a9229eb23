import * as z from "../deps/zod.ts";
import { complaint, type Dialect, type Fields, fieldsOf, label, tableOf, TYPESCRIPT, word } from "../input/schema.ts";
import { COMPARED_PARTS, type ComparedPart, type ComparisonFields, type KnownDifference } from "./comparison.ts";

const MOST_MUTATIONS = 100_000;

/** The schemas of the fields that compare targets. */
export function comparisonShape(dialect: Dialect): Fields<ComparisonFields> {
  const part: z.ZodType<ComparedPart | "exitCode", unknown> = z.enum(
    dialect === TYPESCRIPT ? [...COMPARED_PARTS, "exitCode"] : COMPARED_PARTS,
  );
  const parts = z.array(part).min(
    1,
    complaint("is empty, so nothing would be compared", `name a part, or write "all"`),
  );
  const known = tableOf<KnownDifference>()(dialect, {
    target: label,
    case: word.optional(),
    field: word,
    reason: word,
  });

  return fieldsOf<ComparisonFields>()({
    compare: z.union([z.boolean(), z.literal("all"), parts]).optional(),
    ignore: z.array(word).optional(),
    tolerance: z.number().nonnegative().optional(),
    knownDifferences: z.array(known).optional(),
    mutations: z.int().min(0).max(MOST_MUTATIONS).optional(),
  });
}
