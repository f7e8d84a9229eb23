// How a difference is named, and how `ignore` and `known_differences` name the ones that they cover.
import { fieldName } from "../base/data.ts";
import { hasWildcard, pathMatcher } from "../base/glob.ts";
import { type ComparedPart, snakeCasePart } from "../model/comparison.ts";

/** The first word of a field, and the part of `compare` that it belongs to. */
export const PART_OF_ROOT = {
  exit_code: "exit_code",
  signal: "exit_code",
  stdout: "stdout",
  stderr: "stderr",
  reply: "replies",
  files: "files",
} as const satisfies Record<string, ComparedPart>;

/** One of those words. */
export type FieldRoot = keyof typeof PART_OF_ROOT;

/** A place in a result. */
export interface Field {
  root: FieldRoot;
  /** Keys within JSON. For `files`: the file's path, and then what about it, unless it is on one side only. */
  path: readonly string[];
  /** Which document, in output that has one on each line. */
  line?: number;
}

/** A place at which two targets differ. A side is undefined where it has nothing there. */
export interface FieldDifference extends Field {
  left: unknown;
  right: unknown;
}

/** Tells whether a pattern covers a field. */
export type FieldMatcher = (field: Field) => boolean;

const FILE_PATTERN = /^files(?:\[(.+)\](?:\.(type|mode|content|link))?)?$/s;

/** How to write a pattern for files. */
export const FILE_PATTERN_FORMS = `"files", "files[PATH]", or that with .content, .mode, .link or .type`;

/** A field as messages write it, such as `stdout.items[0]` or `files[out.txt].mode`. */
export function nameOf({ root, path, line }: Field): string {
  if (root === "files") return `files[${path[0]}]${path.length > 1 ? `.${path[1]}` : ""}`;
  return fieldName([line === undefined ? root : `${root}(line ${line})`, ...path]);
}

function keysOf(pattern: string): string[] {
  return snakeCasePart(pattern).split(/[.[\]]+/).filter(Boolean);
}

/** The root that a pattern starts with, if any. */
export function rootOf(pattern: string): FieldRoot | undefined {
  const [first] = keysOf(pattern);
  return Object.hasOwn(PART_OF_ROOT, first) ? first as FieldRoot : undefined;
}

/** Whether a pattern names a whole part, and no field within it. */
export function isWholePart(pattern: string): boolean {
  return rootOf(pattern) !== undefined && keysOf(pattern).length === 1 && !pattern.includes("[");
}

/** Whether a pattern that starts with `files` is well formed. */
export function isFilePattern(pattern: string): boolean {
  return FILE_PATTERN.test(pattern);
}

function covers(keys: readonly string[], path: readonly string[]): boolean {
  return keys.length <= path.length && keys.every((key, index) => key === "*" || key === path[index]);
}

function fileMatcher(pattern: string, isGlob: (path: string) => boolean): FieldMatcher {
  const [, wanted, aspect] = FILE_PATTERN.exec(pattern)!;
  const matchesGlob = wanted !== undefined && isGlob(wanted) ? pathMatcher([wanted]) : () => false;
  return ({ root, path }) => {
    if (root !== "files" || (aspect !== undefined && aspect !== path[1])) return false;
    return wanted === undefined || wanted === path[0] || matchesGlob(path[0]);
  };
}

/** Matches the fields that one entry of `ignore` leaves out, in a test that compares these parts. */
export function ignoreMatcher(pattern: string, parts: readonly ComparedPart[]): FieldMatcher {
  const keys = keysOf(pattern);
  const named = rootOf(pattern);
  // Where stderr or files are not compared, these words can only mean a key in JSON.
  const isPartOnly = (named === "files" || named === "stderr") && parts.includes(named);
  const inFiles = isFilePattern(pattern) ? fileMatcher(pattern, () => true) : () => false;
  const asWritten = pattern.split(/[.[\]]+/).filter(Boolean);

  return (field) => {
    if (field.root === "files") return inFiles(field);
    if (field.root === named && covers(keys.slice(1), field.path)) return true;
    return !isPartOnly && keys.length > 0 && covers(asWritten, field.path);
  };
}

/** The `field` of a known difference, in the words of a failure. `compare` calls the replies by their plural. */
export function knownField(field: string): string {
  return field.replace(/^replies\b/, "reply");
}

/** Matches the fields that a known difference excuses. A plain path is that file alone, not what lies below it. */
export function knownMatcher(field: string): FieldMatcher {
  const pattern = knownField(field);
  if (isFilePattern(pattern)) return fileMatcher(pattern, hasWildcard);

  const [first, ...keys] = keysOf(pattern);
  return ({ root, path }) => root === first && covers(keys, path);
}
