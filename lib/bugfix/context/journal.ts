// The journal is a file that exists while the repository may hold unverified work. If the loop is killed,
// the next run finds it and warns the user.
import { join } from "node:path";
import { attempt, removeTree, replaceFile, unlessMissing } from "../../base/files.ts";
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

  if ((await workspace.uncommitted()).length === 0) {
    endWork(project.repoRoot);
    return say(`${found}; nothing of that is left in the work tree`);
  }

  // Git prunes loose trees after some weeks.
  const base = await git.ask(["cat-file", "-e", entry.verified]) === undefined ? commit : entry.verified;
  const files = await workspace.snapshotOfFix();
  const parts = [["verified fixes", `${commit}^{tree}`, base], ["unverified changes", base, files]];
  const lines: string[] = [];

  for (const [what, from, to] of parts) {
    const paths = await git.changedPaths(from, to);
    if (paths.length === 0) continue;

    const patch = records.newPatch(records.newLogName(what));
    await git.savePatch(from, to, patch);
    lines.push(`  ${what} in ${paths.join(", ")}; a copy is in ${records.show(patch)}`);
  }

  endWork(project.repoRoot);
  throw new ConfigurationError(
    [`${found}, and the work tree is dirty; it was left as it is`, ...lines].join("\n"),
    "review `git diff`, commit what you want, set the rest aside with `git stash -u`, and run again",
  );
}
