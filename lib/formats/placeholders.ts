import { isTable } from "../base/data.ts";
import { nearest } from "../base/suggest.ts";
import { escapeRegExp } from "../base/text.ts";
import { TOML } from "../input/schema.ts";
import { refusalAt, type Source } from "../input/validate.ts";
import { BUILT_IN_PLACEHOLDERS, fillScript, SCRIPT_KEYS } from "../model/late_values.ts";
import { stepKeys } from "../model/syntax/steps.ts";

const PLACEHOLDER = /\{\{\{\{|\{\{\s*([A-Za-z_][\w-]*(?:\.\w+)?)\s*\}\}/g;
const WHOLE_PLACEHOLDER = /^\{\{\s*([A-Za-z_][\w-]*)\s*\}\}$/;
/** Keys whose value is not text, so that a placeholder alone keeps its variable's type. */
const TYPED_KEYS = new Set([
  ...stepKeys("typedKeys").map(TOML.key),
  ...["rc", "wait_seconds", "snapshot", "skip", "exclusive", "makes_commit", "is_guard", "unprivileged"],
  ...["count", "ignore_case", "rows", "cols", "delay_seconds", "reads_stdin", "passthrough", "status"],
]);
/** Keys of a step or a probe that hold JSON, in which every value keeps its type and no list is spliced. */
const JSON_KEYS = [...stepKeys("jsonKeys").map(TOML.key), "where"];
/** Keys that hold a matcher, which has JSON under `json`. */
const MATCHER_KEYS = ["stdout", "stderr", "output", "screen", "content", "body", "stdin", "with", "expect", "ready"];
/** Tables whose keys the author chooses, so that they mean nothing here. */
const FREE_TABLES = ["env", "requires_env", "headers", "capture"];
const ABSENT_BECAUSE: Readonly<Record<string, string>> = {
  input: `add cases_from = "corpus/*" to the test, or define it in every case`,
  issue_id: "set suite.issue_id in the config",
  target: `add targets = "all" to the test, or move it under parity/`,
};

function isInJson(path: readonly string[]): boolean {
  return path.some((key, index) =>
    key === "json" ? MATCHER_KEYS.includes(path[index - 1]) : JSON_KEYS.includes(key) && /^\d+$/.test(path[index - 1])
  );
}

function keepsType(path: readonly string[]): boolean {
  const [key, parent] = path.filter((part) => !/^\d+$/.test(part)).reverse();
  return isInJson(path) || (TYPED_KEYS.has(key) && !FREE_TABLES.includes(parent));
}

/** A single value as text. A list or a table stays as it is. */
function spelled(value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  return typeof value === "object" ? value : String(value);
}

/** Fills in the placeholders of one TOML test. */
class Expansion {
  constructor(
    private readonly values: Readonly<Record<string, unknown>>,
    private readonly source: Source,
    private readonly literals: readonly string[],
  ) {}

  /** A name with a dot, such as `{{user.name}}`, belongs to some template language unless it is nearly a server's. */
  #isForeign(name: string): boolean {
    const [head, field] = name.split(".");
    if (field === undefined || Object.hasOwn(this.values, `${head}.url`)) return false;
    return !(["url", "port"].includes(field) && Object.keys(this.values).some((key) => key.endsWith(".url")));
  }

  #valueOf(name: string, path: string[]): unknown {
    if (Object.hasOwn(this.values, name) && this.values[name] !== undefined) return this.values[name];
    if (Object.hasOwn(ABSENT_BECAUSE, name)) {
      throw refusalAt(this.source, path, `{{${name}}} has no value`, ABSENT_BECAUSE[name]);
    }
    const known = Object.keys(this.values).filter((key) => key !== "input" || this.values.input !== undefined);
    const near = nearest(name, known);
    const hint = near ? `did you mean {{${near}}}?` : `use one of ${known.join(", ")}, or define it in every case.`;
    throw refusalAt(this.source, path, `unknown placeholder {{${name}}}`, `${hint} For a literal {{, write {{{{`);
  }

  /** A list gives one word for each of its entries. */
  #script(text: string, path: string[]): string {
    return fillScript(text, PLACEHOLDER, ([written, name]) => {
      if (name === undefined) return { literal: "{{" };
      if (this.#isForeign(name)) return { literal: written };
      const words = [this.#valueOf(name, path)].flat().map(spelled);
      if (words.every((word) => typeof word === "string")) return words;
      throw refusalAt(this.source, path, `{{${name}}} is a table, or holds one`, "give it text, or a list of words");
    }, "_word");
  }

  #text(text: string, path: string[]): unknown {
    if (!text.includes("{{")) return text;
    const isScript = SCRIPT_KEYS.includes(path.at(-1)!) && /^\d+$/.test(path.at(-2) ?? "") && !isInJson(path);
    if (isScript) return this.#script(text, path);

    const whole = text.match(WHOLE_PLACEHOLDER)?.[1];
    if (whole !== undefined) {
      const value = this.#valueOf(whole, path);
      if (keepsType(path)) return value;
      if (Array.isArray(value)) return value.map(spelled);
      if (isTable(value)) return value;
    }
    return text.replace(PLACEHOLDER, (written, name?: string) => {
      if (name === undefined) return "{{";
      if (this.#isForeign(name)) return written;
      const value = spelled(this.#valueOf(name, path));
      if (typeof value !== "string") {
        throw refusalAt(this.source, path, `{{${name}}} is a list or a table`, "make it a whole element of its own");
      }
      // A path must match as it is. A case's variable may well be a pattern itself.
      const isPattern = ["matches", "not_matches"].includes(path.at(-1)!) || path.at(-2) === "capture";
      const isLiteral = isPattern && this.literals.includes(name);
      return isLiteral ? escapeRegExp(value) : value;
    });
  }

  value(value: unknown, path: string[]): unknown {
    if (typeof value === "string") return this.#text(value, path);
    if (Array.isArray(value)) {
      const isJson = isInJson(path);
      return value.flatMap((inner, index) => {
        const expanded = this.value(inner, [...path, String(index)]);
        // A list in place of one element is spliced in, as `{{runner}}` is.
        return typeof inner === "string" && !isJson ? expanded : [expanded];
      });
    }
    if (!isTable(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, this.value(inner, [...path, key])]));
  }
}

/** The names of the placeholders in TOML data. */
export function placeholdersIn(data: unknown): string[] {
  if (typeof data === "string") return [...data.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
  return typeof data === "object" && data !== null ? Object.values(data).flatMap(placeholdersIn) : [];
}

/**
 * Replaces the placeholders in TOML data. `path` is where that data stands in its file. `moreLiterals` are names whose
 * values, like the built-in ones, match as they are in a pattern.
 */
export function expandPlaceholders<T>(
  data: T,
  values: Readonly<Record<string, unknown>>,
  source: Source,
  path: string[] = [],
  moreLiterals: readonly string[] = [],
): T {
  return new Expansion(values, source, [...BUILT_IN_PLACEHOLDERS, ...moreLiterals]).value(data, path) as T;
}
