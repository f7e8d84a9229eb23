import { resolve } from "node:path";
import { escapeRegExp } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import type { CleanupRule } from "../model/job.ts";

/** The rules that delete what a patch runner keeps for the suite's issue. There are none without an issue id. */
export function issueCleanup({ config, repoRoot }: Pick<Project, "config" | "repoRoot">): CleanupRule[] | undefined {
  const { issueId, patchesDir } = config.suite;
  if (issueId === undefined) return undefined;

  const fix = "point suite.patches_dir at a folder of the repo that holds only generated files";
  const rule = (folder: string, names: string): CleanupRule => ({
    folder: resolve(repoRoot, patchesDir, folder),
    names,
    fix,
  });

  const stem = escapeRegExp(`issue_${issueId}`);
  // `issue_666`, `issue_666.zip` and `issue_666_v2`, but never `issue_6661` or `issue_666.1`.
  const archives = `^${stem}(?![A-Za-z0-9]|\\.\\d)`;

  return [
    rule("workspaces", `^${stem}$`),
    // Like a shell's `*`, which spares a `.gitkeep`. The run's own logs may be kept there too.
    { ...rule("logs", "^[^.]"), skipsOwnFiles: true },
    rule("successful", archives),
    rule("unsuccessful", archives),
  ];
}
