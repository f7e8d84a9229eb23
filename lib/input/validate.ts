import { fieldName } from "../base/data.ts";
import { combineRefusals, Refusal } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import { count, quote } from "../base/text.ts";
import type * as z from "../deps/zod.ts";
import { check, complaintIn } from "./schema.ts";
import { lineOf } from "./toml_lines.ts";

type Issue = z.core.$ZodIssue;

/** Where an input came from: its name in messages, and its text if it is TOML. */
export interface Source {
  label: string;
  toml?: string;
  /** Which use of the input this is, such as `case empty`. */
  variant?: string;
}

const MOST_REPORTED = 20;

const TYPE_NAMES: Record<string, string> = {
  string: "text in quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a table",
  record: "a table",
};

function isWrongType(issue: Issue): boolean {
  return issue.path.length === 0 && (issue.code === "invalid_type" || issue.code === "invalid_value");
}

/** How far some issues put a value from one alternative of a union. A misspelt key counts less than a foreign one. */
function distanceOf(issues: readonly Issue[]): number {
  let distance = 0;
  for (const issue of issues) {
    if (issue.code !== "unrecognized_keys") distance += 1;
    else distance += issue.keys.length * (complaintIn(issue)?.isMisspelling ? 0.5 : 2);
  }
  return distance;
}

/** Of a union's alternatives, keeps the issues of the one that the author was closest to. */
function narrow(issue: Issue): Issue[] {
  if (issue.code === "invalid_key") return issue.issues.map((inner) => ({ ...inner, path: issue.path }));
  if (issue.code !== "invalid_union") return [issue];

  const [closest] = issue.errors
    .map((issues) => issues.flatMap(narrow))
    .filter((issues) => !issues.some((inner) => isWrongType(inner) || isWholeUnion(inner)))
    .sort((left, right) => distanceOf(left) - distanceOf(right));
  return closest?.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function isWholeUnion(issue: Issue): boolean {
  return issue.code === "invalid_union" && issue.path.length === 0;
}

function expectation(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
    case "invalid_value":
      return issue.values.map((value) => quote(value)).join(" or ");
    case "invalid_union":
      return [...new Set(issue.errors.map((issues) => expectation(issues[0])))].join(", or ");
    case "too_small":
      if (issue.origin === "array") return `a list of at least ${count(Number(issue.minimum), "entry", "entries")}`;
      return `a value ${issue.inclusive ? "of at least" : "above"} ${issue.minimum}`;
    case "too_big":
      return `a value of at most ${issue.maximum}`;
    default:
      return complaintIn(issue)?.what ?? issue.message;
  }
}

/** The fix for a value that is nearly right. */
function respelling(issue: Issue, value: unknown): string | undefined {
  const isWordOfList = issue.code === "invalid_type" && issue.expected === "string" &&
    typeof issue.path.at(-1) === "number";
  if (isWordOfList && Array.isArray(value)) {
    return "put its entries in the list around it; in TypeScript, spread it with ...";
  }
  if (typeof value !== "string") return undefined;
  if (issue.code === "invalid_value") return suggest(value, issue.values.map(String));
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "array") return `make it a list: ${quote([value], 80)}`;
  const bare = { number: /^\d+(?:\.\d+)?$/, boolean: /^(?:true|false)$/ }[issue.expected as string];
  return bare?.test(value) ? `remove the quotes: ${value}` : undefined;
}

function explain(issue: Issue, value: unknown): [what: string, fix: string] {
  const complaint = complaintIn(issue);
  if (complaint) return [complaint.what, complaint.fix];

  const expected = expectation(issue);
  if (value === undefined) return ["is missing", `add it, as ${expected}`];
  return [`expected ${expected}, got ${quote(value, 80)}`, respelling(issue, value) ?? `write ${expected}`];
}

/** `step 2: stderr.contains`: steps count from 1, as they do in reports. */
function placeName(path: readonly string[]): string {
  if (!["steps", "once", "before", "after"].includes(path[0]) || path.length < 2) return fieldName(path);
  const list = path[0] === "steps" ? "" : `${path[0]} `;
  return [`${list}step ${Number(path[1]) + 1}`, fieldName(path.slice(2))].filter(Boolean).join(": ");
}

/** An error at a path of keys in an input. `key` is a further key to look for when finding the line. */
export function refusalAt(source: Source, path: readonly string[], what: string, fix: string, key?: string): Refusal {
  const line = source.toml === undefined ? undefined : lineOf(source.toml, key ? [...path, key] : path);
  const parts = [line ? `${source.label}:${line}` : source.label, source.variant, placeName(path), what];
  return new Refusal(parts.filter(Boolean).join(": "), fix);
}

/** Checks an input against its schema. Every fault is reported, each with its place and its fix. */
export function validate<T>(schema: z.ZodType<T, unknown>, input: unknown, source: Source): T {
  const result = check(schema, input);
  if (result.success) return result.data;

  const refusals = result.error.issues.flatMap(narrow).slice(0, MOST_REPORTED).map((issue) => {
    const path = issue.path.map(String);
    const value = path.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], input);
    return refusalAt(source, path, ...explain(issue, value), complaintIn(issue)?.unknownKey);
  });
  throw combineRefusals(`${source.label} has ${count(refusals.length, "error")}`, refusals);
}
