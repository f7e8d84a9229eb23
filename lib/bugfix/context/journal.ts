// The journal is a file that exists while the repository may hold unverified work. If the loop is killed,
// the next run finds it and warns the user.
import { join } from "node:path";
import { attempt, entryAt, removeTree, replaceFile, unlessMissing } from "../../base/files.ts";
import { shellWord } from "../../base/text.ts";
import * as z from "../../deps/zod.ts";
import { ConfigurationError } from "../model/errors.ts";
import type { RepoContext } from "./context.ts";
import { loopDir } from "./records.ts";

const FORMAT_VERSION = 1;
const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
const journalSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  /** What was going on, such as `fixing test_div`. */
  activity: z.string(),
  commit: objectId,
  /** The tree of the files with all the fixes that were verified by then. */
  verified: objectId,
  /** The same files byte for byte, in the snapshot store. Early releases did not write it. */
  snapshot: objectId.optional(),
});

function journalPath(repoRoot: string): string {
  return join(loopDir(repoRoot), "unfinished.json");
}

/** Notes that work begins which a kill would leave half done. */
export function beginWork(repoRoot: string, entry: Omit<z.infer<typeof journalSchema>, "format_version">): void {
  replaceFile(journalPath(repoRoot), JSON.stringify({ format_version: FORMAT_VERSION, ...entry }));
}

/** Notes that nothing unverified is left. */
export function endWork(repoRoot: string): void {
  removeTree(journalPath(repoRoot));
}

/** Whether work has begun and not ended. */
export function hasUnfinishedWork(repoRoot: string): boolean {
  return entryAt(journalPath(repoRoot)) !== undefined;
}

/**
 * Tells what a killed run left, and saves it. It undoes nothing: the user may have worked here since,
 * and their edits cannot be told from the fixer's.
 */
export async function reviewUnfinishedWork({ project, workspace, records, say }: RepoContext): Promise<void> {
  const path = journalPath(project.repoRoot);
  const text = unlessMissing(() => Deno.readTextFileSync(path));
  if (text === undefined) return;

  const forget = `rm ${shellWord(path)}`;
  const entry = journalSchema.safeParse(attempt(() => JSON.parse(text))).data;
  if (!entry) {
    throw new ConfigurationError(
      `an earlier run did not finish, and this version of badguys cannot read its note ${records.show(path)}`,
      `look for unverified work with \`git status\` and \`git log\`, then: ${forget}`,
    );
  }

  const { git } = workspace;
  const found = `an earlier run was killed while ${entry.activity}`;
  const { commit } = await git.head();
  if (commit !== entry.commit && await git.ask(["rev-parse", "HEAD^{tree}"]) !== entry.verified) {
    const [old, now] = [entry.commit, commit].map((id) => id.slice(0, 10));
    throw new ConfigurationError(
      `${found}, and HEAD has since moved from ${old} to ${now}, which nothing has verified`,
      `if the fixer made those commits, undo them with \`git reset ${old}\`; if they are yours: ${forget}`,
    );
  }

  // Git prunes loose trees after some weeks.
  const { store } = workspace;
  const noted = entry.snapshot ?? entry.verified;
  const base = await store.ask(["cat-file", "-e", noted]) === undefined ? commit : noted;
  const files = await workspace.snapshotOfFix();
  const dirty = new Set((await workspace.uncommitted()).map((line) => line.slice(3)));
  const lines: string[] = [];

  for (const [what, from, to] of [["verified fixes", commit, base], ["unverified changes", base, files]]) {
    // A commit and a snapshot also differ wherever git converts a file, which is no change.
    const isExact = from === entry.snapshot && to === files;
    const changed = await store.changedPaths(from, to);
    const paths = changed.filter((path) => isExact || dirty.has(path));
    if (paths.length === 0) continue;

    const patch = records.newPatch(records.newLogName(what));
    await store.savePatch(from, to, patch, paths.length < changed.length ? paths : []);
    lines.push(`  ${what} in ${paths.join(", ")}; a copy is in ${records.show(patch)}`);
  }

  if (dirty.size === 0) {
    endWork(project.repoRoot);
    const left = lines.length > 0 ? "git sees no change, but there are" : "nothing of that is left in the work tree";
    return say([`${found}; ${left}`, ...lines].join("\n"));
  }

  endWork(project.repoRoot);
  throw new ConfigurationError(
    [`${found}, and the work tree is dirty; it was left as it is`, ...lines].join("\n"),
    "review `git diff`, commit what you want, set the rest aside with `git stash -u`, and run again",
  );
}
