import { dirname, join, resolve } from "node:path";
import { attempt, isFile } from "../base/files.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { askGit } from "../process/git.ts";

/** The path that one of git's pointer files holds, such as `.git` or `commondir`. It need not exist. */
export function pathNamedBy(file: string): string | undefined {
  return attempt(() => resolve(dirname(file), Deno.readTextFileSync(file).trim().replace(/^gitdir:\s*/, "")));
}

/** Where git keeps a work tree's own state, and the state that it shares with other work trees. They need not exist. */
export function gitFolders(repoRoot: string): { gitDir: string; commonDir: string } {
  const top = gitTopLevel(repoRoot);
  // A test may also turn the folder into a repo, and commit there.
  const dotGit = join(top ?? repoRoot, ".git");
  const gitDir = isFile(dotGit) ? pathNamedBy(dotGit) ?? top! : dotGit;
  return { gitDir, commonDir: pathNamedBy(join(gitDir, "commondir")) ?? gitDir };
}

/** Where git looks for the hooks of the repo around a folder. `core.hooksPath` may put that in the work tree. */
export function hooksFolder(folder: string): string {
  const { ok, stdout } = askGit(folder, ["rev-parse", "--git-path", "hooks"]);
  const path = resolve(folder, ok ? stdout.replace(/\n$/, "") : ".git/hooks");
  return attempt(() => Deno.realPathSync(path)) ?? path;
}
