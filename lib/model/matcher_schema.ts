import { attempt } from "../base/files.ts";
import * as z from "../deps/zod.ts";
import { complaint, type Dialect, json, onlyIf, pattern, tableOf, TYPESCRIPT } from "../input/schema.ts";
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

function conflictIn({ count, ignoreCase, ...checks }: MatcherTable): string | undefined {
  if (count !== undefined && (checks.contains === undefined) === (checks.matches === undefined)) {
    return complaint("count needs one thing to count", "give it either contains or matches");
  }

  const given = Object.entries(checks).filter(([, check]) => check !== undefined).map(([name]) => name);
  if (given.length === 0) return asksNothing("an empty matcher");
  if (ignoreCase && given.every((name) => name === "json" || name === "snapshot")) {
    return complaint(`${given[0]} cannot ignore case`, "remove that key, or check with contains, equals or matches");
  }
  return undefined;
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
    notMatches: (dialect === TYPESCRIPT ? z.union([text, regex]) : text).optional(),
    count: z.int().nonnegative().optional(),
    ignoreCase: z.boolean().optional(),
    json: json.optional(),
    snapshot: onlyIf(options.snapshots, z.literal(true)),
  }).superRefine((given, context) => {
    const message = conflictIn(given);
    if (message) context.addIssue({ code: "custom", message });
  }, { when: ({ issues }) => issues.length === 0 });
  return z.union(dialect === TYPESCRIPT ? [substring, regex, checks] : [substring, checks]) as z.ZodType<Matcher>;
}
