import { join, relative } from "node:path";
import { entriesOf, entryAt } from "./files.ts";
import { segmentMatcher } from "./glob.ts";

const GLOB_SYNTAX = /[*?]|\[.+\]|\{.*,.*\}/s;
/** Braces that hold choices, and no further braces. */
const CHOICES = /\{([^{}]*,[^{}]*)\}/;
/** A `**` that shares its part of the path with other text. */
const INNER_GLOBSTAR = /(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])/;

/** Whether a path can be read as a glob. */
export function isGlob(path: string): boolean {
  return GLOB_SYNTAX.test(path);
}

/** The globs that one stands for, each without choices and with `**` only between slashes. */
function expand(glob: string): string[] {
  const choices = glob.match(CHOICES)?.[1].split(",");
  if (choices) return choices.flatMap((choice) => expand(glob.replace(CHOICES, () => choice)));
  if (!INNER_GLOBSTAR.test(glob)) return [glob];
  return ["*", "*/**/*"].flatMap((spelling) => expand(glob.replace(INNER_GLOBSTAR, spelling)));
}

/** Whether a wildcard in one part of a glob may stand for a name. */
type Admits = (name: string, part: string) => boolean;

/** What lies below a folder and matches the parts of a glob. */
function* walk(folder: string, parts: readonly string[], admits: Admits): Generator<string> {
  const [part, ...rest] = parts;
  if (part === "**" && rest.length > 0) {
    yield* walk(folder, rest, admits);
    // As in a shell, this follows no symlink.
    for (const { name, isDirectory } of entriesOf(folder)) {
      if (isDirectory && admits(name, part)) yield* walk(join(folder, name), parts, admits);
    }
    return;
  }

  let names: string[];
  if (isGlob(part)) {
    const matches = segmentMatcher(part);
    // A name such as `[id]` also stands for itself.
    names = entriesOf(folder).map(({ name }) => name).filter((name) =>
      name === part || (matches(name) && admits(name, part))
    ).sort();
  } else {
    names = entryAt(join(folder, part)) ? [part] : [];
  }

  for (const name of names) {
    if (rest.length === 0) yield join(folder, name);
    else yield* walk(join(folder, name), rest, admits);
  }
}

/** All that a glob matches from `root`. A path may come more than once. */
export function* matchesOf(pattern: string, root: string, admits: Admits = () => true): Generator<string> {
  for (const glob of new Set([...expand(pattern), pattern])) yield* walk(root, glob.split("/"), admits);
}

/**
 * The first file or folder that a path matches as a glob: `*`, `?`, `**`, `[a-z]` and `{a,b}`. Hidden names match like
 * any other, and `root` is taken literally. It throws if a folder that could hold a match cannot be read.
 */
export function firstMatch(path: string, root: string): string | undefined {
  const pattern = relative(root, path);
  return isGlob(pattern) ? matchesOf(pattern, root).next().value : undefined;
}
