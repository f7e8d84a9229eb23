// Ignored files are in no snapshot and no commit, yet the tests see them. A fix must not rest on one.
import { basename, join, relative } from "node:path";
import { entriesOf, entryAt } from "../../base/files.ts";
import type { RepoContext } from "../context/context.ts";
import { BugFixError } from "../model/errors.ts";
import { someOf } from "../model/verdict.ts";
import { CACHE } from "../repo/workspace.ts";
import { languageOf } from "../source/languages.ts";
import { SourceTree } from "../source/source_tree.ts";
import type { Protection } from "./protection.ts";

/** From when to when. */
export type Period = readonly [Date, Date];

/** Installed packages and local settings. */
const ENVIRONMENT = /(?:^|\/)(?:node_modules|\.?venv|\.env(?:\.[^/]*)?)(?:\/|$)/;

/** Logs, reports, and what tools and agents keep for themselves. */
const RECORD = /(?:^|\/)(?:coverage|htmlcov|\.(?!build\b|next\b|output\b|venv\b|env\b)[^/]*)(?:\/|$)|\.log$/;

/** The ignored files last written in a period, relative to the repo root. It looks at every one that `enters` allows. */
function writtenIn(
  { project, workspace }: RepoContext,
  [from, to]: Period,
  enters: (path: string) => boolean,
): string[] {
  const { top } = workspace.git;

  const writtenAt = (path: string): string[] => {
    const entry = CACHE.test(path) || !enters(path) ? undefined : entryAt(join(top, path));
    if (entry?.isDirectory) return entriesOf(join(top, path)).flatMap(({ name }) => writtenAt(join(path, name)));

    return entry && entry.mtime! >= from && entry.mtime! <= to ? [relative(project.repoRoot, join(top, path))] : [];
  };

  return workspace.ignored.flatMap(writtenAt);
}

/** The ignored files written in a period that may have been built from the project. */
export function builtIn(context: RepoContext, period: Period): string[] {
  return writtenIn(context, period, (path) => !RECORD.test(path) && !ENVIRONMENT.test(path));
}

/** The installed packages' files and the local settings that were written in a period. */
export function environmentChangesIn(context: RepoContext, period: Period): string[] {
  return writtenIn(context, period, (path) => !RECORD.test(path)).filter((file) => ENVIRONMENT.test(file));
}

/** Throws if the fixer wrote an ignored file that configures the tests: no later run could be believed. */
export function refuseIgnoredConfiguration(context: RepoContext, protection: Protection, period: Period): void {
  // A tool may hide its own folder with a .gitignore inside it. Git then lists the files there one by one.
  const isLoose = (path: string): boolean => {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    return path !== folder && basename(path) !== ".gitignore" && !RECORD.test(folder) && !ENVIRONMENT.test(folder);
  };

  const files = writtenIn(context, period, isLoose).filter(protection.steersTests);
  if (files.length === 0) return;

  throw new BugFixError(
    `the fixer wrote test configuration that git ignores, so it cannot be rolled back: ${someOf(files)}`,
    "review and clean it by hand; `git check-ignore -v FILE` shows the rule that hides it",
  );
}

/** The files that the fixer wrote and git ignores, among those that a source file has begun to import. */
export function ignoredImports(
  context: RepoContext,
  period: Period,
  { file, before, after }: { file: string; before: string; after: string },
): string[] {
  const language = languageOf(file);
  if (!language) return [];

  const known = new Set(language.imports(before, file).map(String));
  const added = language.imports(after, file).filter((paths) => paths.length > 0 && !known.has(String(paths)));
  const written = added.length > 0 ? builtIn(context, period) : [];
  if (written.length === 0) return [];

  const { repoRoot } = context.project;
  const visible = new SourceTree(repoRoot);
  const ignored = new SourceTree(repoRoot, Object.fromEntries(written.map((path) => [path, ""])));
  const unresolved = added.filter((paths) => visible.resolve(paths, language).length === 0);
  return [...new Set(unresolved.flatMap((paths) => ignored.resolve(paths, language)))];
}
