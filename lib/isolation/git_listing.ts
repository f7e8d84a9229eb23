// What git tracks and ignores, as absolute paths.
import { dirname, join, resolve } from "node:path";
import { attempt, entriesOf, entryAt, isFile, isWithin } from "../base/files.ts";
import { askGit, unquoted } from "../process/git.ts";
import { gitFolders, pathNamedBy } from "./git_folders.ts";

function listedByGit(folder: string, ...args: string[]): string[] {
  return askGit(folder, ["ls-files", "-z", ...args]).stdout.split("\0").filter(Boolean);
}

/** The tracked files below a folder, or below some paths in it. Those of submodules count. */
export function trackedBelow(folder: string, paths: readonly string[] = []): string[] {
  return listedByGit(folder, "--recurse-submodules", "--", ...paths).map((path) => resolve(folder, path));
}

/** Those of some paths in a work tree that a rule ignores. */
export function ignoredAmong(folder: string, paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  // It takes -z only with paths on its input.
  const args = ["--no-literal-pathspecs", "-c", "core.quotePath=false", "check-ignore", "--", ...paths];
  const printed = new Set(askGit(folder, args).stdout.split("\n").map(unquoted));
  return paths.filter((path) => printed.has(path));
}

/** What git ignores below a folder now. That includes a folder which merely holds nothing else. */
export function ignoredBelow(folder: string): string[] {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const { ok, stdout } = askGit(folder, args);
  // Deep inside an ignored folder, some versions of git give up.
  if (!ok) return ignoredAmong(folder, [folder]);
  return stdout.split("\0").filter(Boolean).map((path) => resolve(folder, path)).filter((path) =>
    isWithin(path, folder)
  );
}

/** The submodules of a repo that are checked out, at any depth. */
export function submodulesOf(repo: string): string[] {
  if (!isFile(join(repo, ".gitmodules"))) return [];

  const links = listedByGit(repo, "--stage").filter((line) => line.startsWith("160000 "));
  const present = links.map((line) => join(repo, line.slice(line.indexOf("\t") + 1)))
    .filter((path) => attempt(() => entryAt(join(path, ".git"))));
  return present.flatMap((path) => [path, ...submodulesOf(path)]);
}

/** The work trees that `git worktree add` has made of a repo. */
export function linkedWorkTrees(repo: string): string[] {
  const records = join(gitFolders(repo).commonDir, "worktrees");
  return (attempt(() => entriesOf(records)) ?? []).flatMap(({ name }) => {
    const dotGit = pathNamedBy(join(records, name, "gitdir"));
    return (dotGit && attempt(() => Deno.realPathSync(dirname(dotGit)))) ?? [];
  });
}
