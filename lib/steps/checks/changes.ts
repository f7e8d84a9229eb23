import { wholePathMatcher } from "../../base/glob.ts";
import { count, quote } from "../../base/text.ts";
import { type FolderChanges, folderChanges, type FolderState } from "../../isolation/folder_state.ts";
import { type Mismatch, mismatch } from "../../model/matcher.ts";
import type { ChangesTable } from "../../model/step_types.ts";

const KINDS = ["created", "modified", "deleted"] as const;
const MOST_LISTED = 30;

/** A path as written always matches itself, whatever characters it has. */
function matcherFor(written: string): (path: string) => boolean {
  const glob = written.replace(/^(?:\.\/)+|\/+$/g, "");
  if (!/[*?[{]/.test(glob)) return (path) => path === glob;

  const matches = wholePathMatcher(glob);
  return (path) => path === glob || matches(path);
}

/** `a` and `a/b` for `a/b/c`. */
function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The changes of one kind that no glob accounts for, and the globs that match none. */
function compareKind(
  kind: keyof FolderChanges,
  paths: string[],
  globs: readonly string[],
): Record<"stray" | "idle", string[]> {
  const listed = new Set<string>();
  const idle = globs.filter((glob) => {
    const matching = paths.filter(matcherFor(glob));
    for (const path of matching) listed.add(path);
    return matching.length === 0;
  });

  // A path brings the folders above it, and a folder that is deleted takes all below it along.
  const implied = new Set(kind === "modified" ? [] : [...listed].flatMap(parentsOf));
  const wentAlong = (path: string): boolean => kind === "deleted" && parentsOf(path).some((above) => listed.has(above));
  return { stray: paths.filter((path) => !listed.has(path) && !implied.has(path) && !wentAlong(path)), idle };
}

function howModified(path: string, before: FolderState, after: FolderState): string {
  const [was, is] = [before.get(path)!, after.get(path)!];
  if (was.type !== is.type) return ` (from a ${was.type} to a ${is.type})`;
  return was.mode === is.mode ? "" : ` (mode 0o${was.mode.toString(8)} to 0o${is.mode.toString(8)})`;
}

/** Compares what changed between two states with what a step says may have. */
export function checkChanges(
  wanted: "none" | ChangesTable,
  before: FolderState,
  after: FolderState,
): Mismatch | undefined {
  const table = wanted === "none" ? {} : wanted;
  const ignores = (table.ignore ?? []).map(matcherFor);
  const isIgnored = (path: string): boolean =>
    ignores.some((matches) => matches(path) || parentsOf(path).some(matches));

  const changes = folderChanges(before, after);
  const unexpected: string[] = [];
  const missing: string[] = [];
  for (const kind of KINDS) {
    const { stray, idle } = compareKind(kind, changes[kind].filter((path) => !isIgnored(path)), table[kind] ?? []);
    for (const path of stray) {
      unexpected.push(`${kind} ${path}${kind === "modified" ? howModified(path, before, after) : ""}`);
    }
    missing.push(...idle.map((glob) => `not ${kind}: ${glob}`));
  }

  const lines = [...unexpected, ...missing];
  if (lines.length === 0) return undefined;
  const more = lines.length > MOST_LISTED ? [`… and ${lines.length - MOST_LISTED} more`] : [];
  return mismatch(
    unexpected.length > 0 ? `the command ${unexpected[0]}` : `a change is missing, ${missing[0]}`,
    wanted === "none" ? "no change in scratch" : `the changes ${quote(wanted)}`,
    `${count(unexpected.length, "other change")}${missing.length > 0 ? `, ${missing.length} missing` : ""}`,
    lines.length > 1 ? [...lines.slice(0, MOST_LISTED), ...more].join("\n") : undefined,
  );
}
