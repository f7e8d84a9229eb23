// What can be said against a fix before any test runs.
import { join, relative } from "node:path";
import { attempt, entryAt } from "../../base/files.ts";
import type { RepoContext } from "../context/context.ts";
import { someOf } from "../model/verdict.ts";
import { replacesAssertions } from "../source/assertions.ts";
import { changesOnlyComments } from "../source/comments.ts";
import { keepsInlineTests } from "../source/inline_tests.ts";
import { languageOf } from "../source/languages.ts";
import { ignoredImports, type Period } from "./ignored_files.ts";
import type { Protection } from "./protection.ts";

/** The difference between two snapshots. Paths are relative to the repo root. */
export interface TreeChange {
  from: string;
  to: string;
  files: string[];
  /** Those among them that are new, and belong to the tests. */
  newTests: string[];
  /** Why it cannot count as a fix. */
  objection?: string;
}

/** Looks over what has changed since the snapshot `from`. The files must be those of `to`. */
export async function inspectChange(
  context: RepoContext,
  protection: Protection,
  from: string,
  to: string,
  fixerTimes?: Period,
): Promise<TreeChange> {
  const { project: { repoRoot }, workspace } = context;
  const { store } = workspace;

  // The records alternate between a letter, such as A for added, and a path.
  const records = from === to ? [] : await store.list("diff-tree", "-r", "--name-status", "--no-renames", from, to);
  const entries = records.flatMap((path, index) =>
    index % 2 === 0 ? [] : { path, file: relative(repoRoot, join(store.top, path)), isNew: records[index - 1] === "A" }
  );

  const filesWhere = (fits: (entry: typeof entries[number]) => boolean): string[] =>
    entries.filter(fits).map(({ file }) => file);
  const change = {
    from,
    to,
    files: filesWhere(() => true),
    newTests: filesWhere(({ file, isNew }) => isNew && protection.isTest(file)),
  };
  const rejected = (objection: string): TreeChange => ({ ...change, objection });

  const touched = filesWhere(({ file, isNew }) =>
    protection.isConfiguration(file) || (!isNew && protection.isTest(file))
  );
  if (touched.length > 0) return rejected(`the fixer touched protected files: ${someOf(touched)}`);

  const masked = filesWhere(({ path }) => workspace.isMasked(path));
  if (masked.length > 0) {
    return rejected(`the fixer touched files marked assume-unchanged or skip-worktree: ${someOf(masked)}`);
  }

  // Such a name cannot be handed back to git, so the commit would lack the file.
  const mangled = filesWhere(({ file }) => file.includes("\uFFFD") && !entryAt(join(repoRoot, file)));
  if (mangled.length > 0) return rejected(`the fixer touched files whose names are not UTF-8: ${someOf(mangled)}`);

  for (const { path, file, isNew } of entries) {
    const holdsTests = protection.mayHoldTests(file) && !protection.isTest(file);
    if (!holdsTests && !languageOf(file)) continue;

    const before = isNew ? "" : await store.run(["cat-file", "blob", `${from}:${path}`]);
    const after = attempt(() => Deno.readTextFileSync(join(repoRoot, file))) ?? "";
    if (holdsTests && !keepsInlineTests(file, before, after)) {
      return rejected(`the fixer changed the test code inside ${file}`);
    }

    if (replacesAssertions(before, after)) return rejected(`${file} now replaces the assertions that tests use`);

    const unseen = fixerTimes ? ignoredImports(context, fixerTimes, { file, before, after }) : [];
    if (unseen.length > 0) {
      return rejected(`${file} now imports files that git ignores, so a commit would lack them: ${someOf(unseen)}`);
    }
  }

  if (change.files.length === 0) return rejected("the fixer changed nothing");
  return change.files.length === change.newTests.length ? rejected("the fixer only added tests") : change;
}

/** Whether two snapshots differ in nothing but comments and blank lines. */
export async function isOnlyComments({ workspace }: RepoContext, from: string, to: string): Promise<boolean> {
  return changesOnlyComments(await workspace.store.run(["diff-tree", "-r", "-p", "-U0", "--no-renames", from, to]));
}
