import { Buffer, isUtf8 } from "node:buffer";
import { fieldName, firstDifference } from "../base/data.ts";
import { diffText } from "../base/diff.ts";
import { attempt } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { spellBytes } from "../base/spelling.ts";
import { count, escapeRegExp, quote } from "../base/text.ts";
import { type Content, MOST_IN_MEMORY_BYTES } from "../process/capture.ts";
import type { Matcher, MatcherTable } from "./step_types.ts";

/** How some content fell short. The caller adds the step and the command. */
export type Mismatch = Omit<Problem, "step" | "command" | "stdout" | "stderr">;

const TOOL_OR_TEST = "if the tool is right, change what the test expects; otherwise this is a bug in the tool";

/** A pattern given as text is read line by line, since output nearly always ends in a newline. */
export function compilePattern(source: string | RegExp): RegExp {
  return typeof source === "string" ? new RegExp(source, "m") : source;
}

/** Any matcher as a table of checks. */
export function checksOf(matcher: Matcher): MatcherTable {
  if (typeof matcher === "string") return { contains: matcher };
  return matcher instanceof RegExp ? { matches: matcher } : matcher;
}

/** A failed check of the ordinary kind. */
export function mismatch(summary: string, expected: string, actual: string, details?: string): Mismatch {
  return { kind: "assertion", summary, expected, actual, details, fix: TOOL_OR_TEST };
}

/** The failure of a check that needs the whole content in memory, if there is too much of it. */
export function tooLarge(content: Content, subject: string, check: string): Mismatch | undefined {
  if (content.size <= MOST_IN_MEMORY_BYTES) return undefined;
  return {
    kind: "error",
    summary: `${subject} has ${content.size} bytes, and ${check} can only check up to 32 MB`,
    fix: "check it with contains, which searches output of any length",
  };
}

function preview(content: Content): string {
  return content.size === 0 ? "nothing (it is empty)" : quote(content.text(0, 1000));
}

/** The line in which a byte stands. Its cuts are marked, so that a host value that one splits is still hidden. */
function lineAround(content: Content, index: number): string {
  const start = Math.max(0, index - 200);
  const before = `${start > 0 ? "…" : ""}${content.text(start, index - start)}`;
  const rest = `${content.text(index, 200)}${index + 200 < content.size ? "…" : ""}`;
  return before.split("\n").at(-1) + rest.split("\n")[0];
}

function checkSubstrings(checks: MatcherTable, content: Content, subject: string): Mismatch | undefined {
  for (const text of [checks.contains ?? []].flat()) {
    if (content.indexOf(text) >= 0) continue;
    return mismatch(
      `${subject} does not contain ${quote(text)}`,
      `${subject} containing ${quote(text)}`,
      preview(content),
    );
  }
  for (const text of [checks.notContains ?? []].flat()) {
    const index = content.indexOf(text);
    if (index < 0) continue;
    const line = quote(lineAround(content, index), 420);
    return mismatch(`${subject} contains ${quote(text)}`, `${subject} without ${quote(text)}`, line);
  }
  return undefined;
}

function checkPattern(source: string | RegExp, content: Content, subject: string): Mismatch | undefined {
  const regex = compilePattern(source);
  // `search` ignores the position that a global RegExp remembers between uses.
  if (content.text().search(regex) >= 0) return undefined;
  return mismatch(`${subject} does not match ${regex}`, `${subject} matching ${regex}`, preview(content));
}

async function checkEquality(expected: string, content: Content, subject: string): Promise<Mismatch | undefined> {
  const bytes = content.slice(0, content.size);
  if (Buffer.from(expected).equals(bytes)) return undefined;
  // Decoding would show every stray byte as the same character.
  const diff = await diffText(expected, isUtf8(bytes) ? content.text() : spellBytes(bytes), ["expected", subject]);
  return mismatch(`${subject} is not the expected text`, quote(expected), preview(content), diff);
}

function checkJson(expected: unknown, content: Content, subject: string): Mismatch | undefined {
  const actual = attempt(() => JSON.parse(content.text()));
  if (actual === undefined) return mismatch(`${subject} is not JSON`, `JSON with ${quote(expected)}`, preview(content));

  const difference = firstDifference(expected, actual, { subset: true });
  if (!difference) return undefined;
  const field = fieldName(["json", ...difference.path]);
  const show = (value: unknown): string => value === undefined ? `no ${field}` : `${field} = ${quote(value)}`;
  return mismatch(`${field} in ${subject} is not as expected`, show(difference.left), show(difference.right));
}

/** A pattern that finds every match, with or without regard to case. */
function searchFor(source: string | RegExp, { ignoreCase }: MatcherTable): RegExp {
  const regex = compilePattern(source);
  return new RegExp(regex, [...new Set(`${regex.flags}g${ignoreCase ? "i" : ""}`)].join(""));
}

/** What a matcher looks for, each with its name in messages. */
function searchesOf(
  checks: MatcherTable,
  texts: MatcherTable["contains"] = [],
  pattern?: string | RegExp,
): [shown: string, regex: RegExp][] {
  const searches = [texts].flat().map((text): [string, RegExp] => [quote(text), searchFor(escapeRegExp(text), checks)]);
  if (pattern !== undefined) searches.push([String(compilePattern(pattern)), searchFor(pattern, checks)]);
  return searches;
}

/** The checks that count, ignore case or forbid a pattern. Unlike plain substrings, they need the whole text. */
function checkOccurrences(checks: MatcherTable, content: Content, subject: string): Mismatch | undefined {
  const text = content.text();
  const manner = checks.ignoreCase ? " in any case" : "";

  for (const [shown, regex] of searchesOf(checks, checks.contains, checks.matches)) {
    const found = text.matchAll(regex).reduce((sum) => sum + 1, 0);
    if (checks.count === undefined ? found > 0 : found === checks.count) continue;
    const wanted = checks.count === undefined ? "" : `, ${count(checks.count, "time")}`;
    return mismatch(
      `${subject} has ${shown} ${count(found, "time")}`,
      `${subject} with ${shown}${manner}${wanted}`,
      preview(content),
    );
  }

  for (const [shown, regex] of searchesOf(checks, checks.notContains, checks.notMatches)) {
    const index = text.search(regex);
    if (index < 0) continue;
    const line = lineAround(content, Buffer.byteLength(text.slice(0, index)));
    return mismatch(`${subject} matches ${shown}`, `${subject} without ${shown}${manner}`, quote(line, 420));
  }
  return undefined;
}

/** Applies all of a matcher but its snapshot. `subject` names the content in messages. */
export async function checkMatcher(matcher: Matcher, content: Content, subject: string): Promise<Mismatch | undefined> {
  const checks = checksOf(matcher);
  let found: Mismatch | undefined;

  if (checks.count !== undefined || checks.ignoreCase || checks.notMatches !== undefined) {
    found = tooLarge(content, subject, "this matcher") ?? checkOccurrences(checks, content, subject);
  } else {
    found = checkSubstrings(checks, content, subject);
    if (checks.matches !== undefined) {
      found ??= tooLarge(content, subject, "a pattern") ?? checkPattern(checks.matches, content, subject);
    }
  }

  if (checks.json !== undefined) {
    found ??= tooLarge(content, subject, "json") ?? checkJson(checks.json, content, subject);
  }
  if (checks.equals !== undefined) {
    found ??= tooLarge(content, subject, "equals");
    const isAlike = !found && checks.ignoreCase && content.text().toLowerCase() === checks.equals.toLowerCase();
    if (!isAlike) found ??= await checkEquality(checks.equals, content, subject);
  }
  return found;
}

/** Whether some text passes a matcher. No matcher lets all pass. */
export async function passes(matcher: Matcher | undefined, content: Content): Promise<boolean> {
  return matcher === undefined || await checkMatcher(matcher, content, "it") === undefined;
}

/** Where, in text that passes a matcher, all that the matcher looks for has been seen. */
export function endOfMatch(matcher: Matcher, text: string): number {
  const checks = checksOf(matcher);
  const searches = searchesOf(checks, checks.contains, checks.matches);
  if (searches.length === 0 || checks.equals !== undefined) return text.length;

  return Math.max(...searches.map(([, regex]) => {
    const last = text.matchAll(regex).take(checks.count ?? 1).toArray().at(-1);
    return last ? last.index + last[0].length : 0;
  }));
}
