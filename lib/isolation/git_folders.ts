import { join, resolve } from "node:path";
import { attempt, isFile } from "../base/files.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { askGit } from "../process/git.ts";

function readLine(path: string): string | undefined {
  return attempt(() => Deno.readTextFileSync(path).trim());
}

/** Where git keeps a work tree's own state, and the state that it shares with other work trees. They need not exist. */
export function gitFolders(repoRoot: string): { gitDir: string; commonDir: string } {
  const top = gitTopLevel(repoRoot);
  // A test may also turn the folder into a repo, and commit there.
  const dotGit = join(top ?? repoRoot, ".git");
  const gitDir = isFile(dotGit) ? resolve(top!, readLine(dotGit)?.replace(/^gitdir:\s*/, "") ?? "") : dotGit;
  return { gitDir, commonDir: resolve(gitDir, readLine(join(gitDir, "commondir")) ?? ".") };
}

/** Where git looks for the hooks of the repo around a folder. `core.hooksPath` may put that in the work tree. */
export function hooksFolder(folder: string): string {
  const { ok, stdout } = askGit(folder, ["rev-parse", "--git-path", "hooks"]);
  const path = resolve(folder, ok ? stdout.replace(/\n$/, "") : ".git/hooks");
  return attempt(() => Deno.realPathSync(path)) ?? path;
}
