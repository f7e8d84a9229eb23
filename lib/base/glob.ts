// The two kinds of glob that users write. picomatch is loaded only when a pattern needs it.
import { loadPackage } from "../deps/on_demand.ts";

/** Tells whether a name or a path matches. */
export type GlobMatcher = (text: string) => boolean;

/** Hidden names and line breaks are matched like any other, `?` is one code point, and `[!a]` means "not a". */
const OPTIONS = { dot: true, flags: "su", posix: true, literalBrackets: false, fastpaths: false, debug: true };

/** ASCII punctuation other than `*`, `?` and `/`. picomatch gives much of it a meaning, as in `!(a|b)` and `"a"`. */
const PUNCTUATION = /[!-)+-.:-@[-^`{-~]/g;

/** A class in brackets, alternatives in braces, or any one character. */
const PATH_TOKEN = /\[[^\]]+\]|\{[^{}]*\}|[^]/gu;

/** Writes punctuation as `\x2b`, which picomatch passes on to the regular expression untouched. */
function escapePunctuation(text: string, except: string): string {
  return text.replace(PUNCTUATION, (char) => except.includes(char) ? char : `\\x${char.charCodeAt(0).toString(16)}`);
}

function compile(glob: string): RegExp {
  return loadPackage("picomatch").makeRe(glob, OPTIONS);
}

/** Whether a pattern has a `*` or a `?`. */
export function hasWildcard(pattern: string): boolean {
  return /[*?]/.test(pattern);
}

/**
 * Matches a whole name, which has no slash. Only `*` and `?` are special, since test names hold brackets.
 *
 * ```ts
 * nameMatcher("test_*[go]")("test_push[go]"); // true
 * ```
 */
export function nameMatcher(pattern: string): GlobMatcher {
  if (!hasWildcard(pattern)) return (name) => name === pattern;

  const regex = compile(escapePunctuation(pattern, "?").replace(/\*+/g, "*"));
  return (name) => regex.test(name);
}

/** One glob for each choice among the `{a,b}` in a glob, with all punctuation that is not syntax escaped. */
function alternativesOf(glob: string): string[] {
  let globs = [""];
  for (const [token] of glob.matchAll(PATH_TOKEN)) {
    let choices = [escapePunctuation(token, "?")];
    if (token.length > 1 && token[0] === "{") choices = token.slice(1, -1).split(",").flatMap(alternativesOf);
    if (token.length > 1 && token[0] === "[") choices = [classOf(token.slice(1, -1))];
    globs = globs.flatMap((start) => choices.map((choice) => start + choice));
  }
  return globs;
}

/** Matches one part of a path: a file's name, with all of a glob's syntax. */
export function segmentMatcher(glob: string): GlobMatcher {
  const regexes = alternativesOf(glob.replace(/\*+/g, "*")).filter(Boolean).map(compile);
  return (name) => regexes.some((regex) => regex.test(name));
}

function classOf(members: string): string {
  const isNegated = /^[!^]/.test(members);
  return `[${isNegated ? "^" : ""}${escapePunctuation(members.slice(isNegated ? 1 : 0), "-")}]`;
}

/** picomatch lets `**` cross folders only between slashes. Here it always does, as in `src/**.c`. */
function spellOutGlobstars(glob: string): string {
  return glob.split("/")
    .map((part) => part === "**" ? part : part.replace(/\*{2,}/g, "{*,*/**/*}"))
    .join("/");
}

/**
 * Matches relative paths as `.gitignore` does: a glob with no inner slash matches at any depth, and one for a folder
 * covers all that is below it. `{a,b}` matches either. A leading `!` or `#` is an ordinary character.
 *
 * ```ts
 * pathMatcher(["*.{lock,sum}", "/docs"])("docs/a/b.md"); // true
 * ```
 */
export function pathMatcher(globs: readonly string[]): GlobMatcher {
  const regexes = globs.flatMap((glob) => {
    const trimmed = glob.replace(/\/+$/, "");
    const start = trimmed.includes("/") ? "" : "**/";
    return alternativesOf(trimmed.replace(/^\.?\//, ""))
      .filter((alternative) => alternative !== "")
      .map((alternative) => compile(start + spellOutGlobstars(alternative)));
  });

  return (path) => withParents(path).some((place) => regexes.some((regex) => regex.test(place)));
}

/** Matches a relative path from its start to its end: `*.log` is not `a/b.log`, and `out` is not `out/a`. */
export function wholePathMatcher(glob: string): GlobMatcher {
  const regexes = alternativesOf(glob).filter(Boolean).map((alternative) => compile(spellOutGlobstars(alternative)));
  return (path) => regexes.some((regex) => regex.test(path));
}

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
function withParents(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, index) => parts.slice(0, index + 1).join("/"));
}
