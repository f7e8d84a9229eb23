import { attempt } from "../base/files.ts";
import * as z from "../deps/zod.ts";
import { complaint, type Dialect, onlyIf, pattern, tableOf, TYPESCRIPT } from "../input/schema.ts";
import { compilePattern } from "./matcher.ts";
import type { Matcher, MatcherTable } from "./step_types.ts";

const asksNothing = (what: string): string =>
  complaint(`${what} asserts nothing`, `give the text to look for; to demand no output, write equals = ""`);

const substring = z.string().min(1, asksNothing("an empty substring"));
const substrings = z.union([substring, z.array(substring).min(1, asksNothing("an empty list"))]);

function matchesAnything(source: string | RegExp): boolean {
  const regex = attempt(() => compilePattern(source));
  return regex !== undefined && source !== "" &&
    ["", "\x01\n", "\x02\n\n\x03 a0"].every((text) => text.search(regex) >= 0);
}

/** A substring, a table of checks or, in TypeScript, a RegExp. */
export function matcherSchema(dialect: Dialect, options: { snapshots: boolean }): z.ZodType<Matcher, unknown> {
  const vacuous = asksNothing("a pattern that any output matches");
  const text = pattern.refine((source) => !matchesAnything(source), vacuous);
  const regex = z.instanceof(RegExp).refine((source) => !matchesAnything(source), vacuous);
  const checks = tableOf<MatcherTable>()(dialect, {
    contains: substrings.optional(),
    notContains: substrings.optional(),
    equals: z.string().optional(),
    matches: (dialect === TYPESCRIPT ? z.union([text, regex]) : text).optional(),
    snapshot: onlyIf(options.snapshots, z.literal(true)),
  }).refine((given) => Object.values(given).some((check) => check !== undefined), {
    message: asksNothing("an empty matcher"),
    when: ({ issues }) => issues.length === 0,
  });
  return z.union(dialect === TYPESCRIPT ? [substring, regex, checks] : [substring, checks]) as z.ZodType<Matcher>;
}
