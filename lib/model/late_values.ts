// Some placeholders get their value only while a test runs: ports, and what a step captures. Until then each is held
// by a mark that no ordinary text contains, so that braces in a user's data are never taken for one.
import { isTable } from "../base/data.ts";
import { Refusal } from "../base/errors.ts";
import { escapeRegExp } from "../base/text.ts";
import { fillShell } from "./shell_script.ts";
import type { TestMeta } from "./types.ts";

const MARK = /\ufdd0([\w.-]+)\ufdd1/g;
const BRACES = /\{\{\s*([A-Za-z_][\w.-]*)\s*\}\}/g;
const PATTERN_KEYS = ["matches", "notMatches", "capture"];

/** The names that badguys itself gives values to. A case cannot use them. */
export const BUILT_IN_PLACEHOLDERS = ["scratch", "repo_root", "test_dir", "issue_id", "runner", "target"] as const;

/** The keys of a step whose text a shell runs. */
export const SCRIPT_KEYS: readonly string[] = ["shell", "recover", "check"];

/** The command that runs a script. */
export function shellArgv(script: string): string[] {
  return ["sh", "-c", script];
}

/** The mark that stands for a value until the test runs. */
export function lateMark(name: string): string {
  return `\ufdd0${name}\ufdd1`;
}

/** The names that a test's scene gives values to. */
export function sceneNames(servers: TestMeta["servers"] | Readonly<Record<string, unknown>>): string[] {
  return ["home", "tmp", "port", ...Object.keys(servers ?? {}).flatMap((name) => [`${name}.url`, `${name}.port`])];
}

/** Rebuilds data with each piece of text changed. `keys` leads to that text. */
function mapText<T>(data: T, change: (text: string, keys: readonly string[]) => string, keys: string[] = []): T {
  if (typeof data === "string") return change(data, keys) as T;
  if (Array.isArray(data)) return data.map((inner) => mapText(inner, change, keys)) as T;
  if (!isTable(data)) return data;
  const entries = Object.entries(data).map(([key, inner]) => [key, mapText(inner, change, [...keys, key])]);
  return Object.fromEntries(entries) as T;
}

/** For text that no TOML reader has seen: marks each `{{name}}` that is known, and leaves all other braces alone. */
export function markKnown<T>(data: T, isKnown: (name: string) => boolean): T {
  return mapText(data, (text) => text.replace(BRACES, (whole, name) => isKnown(name) ? lateMark(name) : whole));
}

/** `fillShell`, with its one limit as a refusal. */
export function fillScript(...args: Parameters<typeof fillShell>): string {
  try {
    return fillShell(...args);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Refusal(
      "shell: a value with a line break cannot stand in a quoted here-document",
      "remove the quotes from the word after <<, or use a write step",
    );
  }
}

/** Puts values in place of the marks in some data: as they are, but literal in a pattern and as a word in a script. */
export function fillMarks<T>(data: T, valueOf: (name: string) => string): T {
  return mapText(data, (text, keys) => {
    if (!text.includes("\ufdd0")) return text;
    if (SCRIPT_KEYS.includes(keys.join())) return fillScript(text, MARK, ([, name]) => [valueOf(name)], "_late");

    const isPattern = !keys.includes("env") && !keys.includes("json") && keys.some((key) => PATTERN_KEYS.includes(key));
    return text.replace(MARK, (_, name) => isPattern ? escapeRegExp(valueOf(name)) : valueOf(name));
  });
}

/** Data in which each RegExp survives JSON. */
export function packPatterns<T>(data: T): T {
  return data && JSON.parse(
    JSON.stringify(data, (_, value) => value instanceof RegExp ? { $pattern: [value.source, value.flags] } : value),
  );
}

/** The reverse of `packPatterns`. */
export function unpackPatterns<T>(data: T): T {
  return data && JSON.parse(
    JSON.stringify(packPatterns(data)),
    (_, value) => Array.isArray(value?.$pattern) ? new RegExp(value.$pattern[0], value.$pattern[1]) : value,
  );
}

/** The names that some lists of unchecked steps capture. */
export function capturesIn(lists: readonly unknown[]): string[] {
  return lists.flat().flatMap((step) =>
    isTable(step) ? [...Object.keys(step.capture ?? {}), ...capturesIn([step.after_fault, step.afterFault])] : []
  );
}

/** In test code, the only placeholders in steps are the names that are captured. */
export function markCaptures<T>(data: T, names: readonly string[]): T {
  return names.length === 0 ? data : markKnown(data, (name) => names.includes(name));
}
