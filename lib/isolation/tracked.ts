import { dirname, relative, resolve } from "node:path";
import { displayPath } from "../base/files.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { askGit } from "../process/git.ts";

/** Why git stands in the way of deleting a path. */
interface GitObjection {
  /** False if git could not answer. */
  isTracked: boolean;
  reason: string;
}

/** Asks git whether it tracks anything at or below a path. Undefined means that it surely does not. */
export function gitObjection(path: string, repoRoot: string): GitObjection | undefined {
  // Asked in the path's own folder, so that a submodule answers for its files.
  // Asked at the root too, in case a stray .git hides them.
  for (const folder of new Set([dirname(path), repoRoot])) {
    if (gitTopLevel(folder) === undefined) continue;

    const { ok, stdout, stderr } = askGit(folder, ["ls-files", "-z", "--", relative(folder, path)]);
    if (!ok) return { isTracked: false, reason: `git cannot say whether it is tracked: ${stderr.split("\n")[0]}` };
    if (stdout === "") continue;

    const first = resolve(folder, stdout.split("\0")[0]);
    return { isTracked: true, reason: `git tracks ${displayPath(first, repoRoot)}` };
  }
  return undefined;
}
