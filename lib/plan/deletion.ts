import { basename, dirname, relative, resolve } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { attempt, displayPath, entriesOf, entryAt, isWithin, removeTree } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { askGit } from "../process/git.ts";
import type { RunSetup } from "./job.ts";
import { isOurLog } from "./test_log.ts";
import { firstMatch } from "./wildcards.ts";

/** The only places in which cleanup may delete. */
export interface Territory {
  repoRoot: string;
  testFolder: string;
  logFolder: string;
  lock: string;
  /** What the run itself needs, such as its lock and its logs. */
  reserved: readonly string[];
}

function symlinkOnTheWay(folder: string, root: string): string | undefined {
  for (let path = folder; path !== root && isWithin(path, root); path = dirname(path)) {
    if (entryAt(path)?.isSymlink) return path;
  }
  return undefined;
}

/** What the run needs at or below a path, if anything. */
function neededAt(path: string, { logFolder, reserved }: Territory): string | undefined {
  return dirname(path) === logFolder && isOurLog(path) ? path : reserved.find((kept) => isWithin(kept, path));
}

/** Why git stands in the way of deleting a path in the repo, if it does. */
export function trackedReason(path: string, repoRoot: string): string | undefined {
  // From its own folder, so that a submodule answers for its files; and from the root, in case a stray .git hides them.
  for (const folder of new Set([dirname(path), repoRoot])) {
    if (gitTopLevel(folder) === undefined) continue;
    const { ok, stdout, stderr } = askGit(folder, ["ls-files", "-z", "--", relative(folder, path)]);
    if (!ok) return `git cannot say whether it is tracked: ${stderr.split("\n")[0]}`;
    if (stdout !== "") return `git tracks ${displayPath(resolve(folder, stdout.split("\0")[0]), repoRoot)}`;
  }
  return undefined;
}

/** Why a path may not be deleted, if so. */
function objection(path: string, territory: Territory): string | undefined {
  const { repoRoot, testFolder } = territory;
  const isOwn = isWithin(path, testFolder);
  if (isWithin(repoRoot, path)) return path === repoRoot ? "it is the repo root" : "the repo lies inside it";
  if (!isOwn && !isWithin(path, repoRoot)) return "it is outside the repo and the test's own folders";
  const link = symlinkOnTheWay(dirname(path), isOwn ? testFolder : repoRoot);
  if (link) return `the way to it leads through the symlink ${displayPath(link, repoRoot)}`;
  if (isOwn) return undefined;
  if (relative(repoRoot, path).toLowerCase().split("/").includes(".git")) return "it belongs to .git";
  const needed = neededAt(path, territory);
  if (needed) return `badguys needs ${displayPath(needed, repoRoot)}`;
  if (!entryAt(path)) return undefined;
  // Where names ignore case, git would not know the file under this spelling.
  const isSpelledAsOnDisk = attempt(() => Deno.realPathSync(dirname(path))) === dirname(path) &&
    entriesOf(dirname(path)).some(({ name }) => name === basename(path));
  return isSpelledAsOnDisk || !entryAt(path) ? trackedReason(path, repoRoot) : "it is spelled differently on disk";
}

function refusal(path: string, reason: string, territory: Territory, fix: string): Problem {
  return {
    kind: "error",
    summary: `cleanup refused to delete ${displayPath(path, territory.repoRoot)}: ${reason}`,
    fix,
  };
}

/** Deletes those of the paths that may be deleted. Each of the others is a problem. */
function deleteAllowed(
  paths: readonly string[],
  territory: Territory,
  fix: string,
  furtherObjection?: (path: string) => string | undefined,
): Problem[] {
  return paths.flatMap((path) => {
    try {
      const reason = objection(path, territory) ?? furtherObjection?.(path);
      if (reason) return refusal(path, reason, territory, fix);
      removeTree(path);
      return [];
    } catch (error) {
      return refusal(path, reasonOf(error), territory, "check its permissions, and delete it by hand");
    }
  });
}

/** The `.git` of a repository at or below a path that was made before a time. The repo's git does not track it. */
function olderGitIn(path: string, time: Date): string | undefined {
  if (!attempt(() => entryAt(path))?.isDirectory) return undefined;
  for (const { name, isDirectory } of attempt(() => entriesOf(path)) ?? []) {
    const inner = `${path}/${name}`;
    if (name === ".git") {
      const entry = attempt(() => entryAt(inner));
      if ((entry?.birthtime ?? entry?.ctime ?? time) < time) return inner;
    } else if (isDirectory) {
      const found = olderGitIn(inner, time);
      if (found) return found;
    }
  }
  return undefined;
}

/** Deletes a test's cleanup paths. Each that may not be deleted, or that was meant as a pattern, is a problem. */
export function deletePaths(paths: readonly string[], territory: Territory, fix: string): Problem[] {
  const { repoRoot, testFolder, lock } = territory;
  const inRepo = paths.filter((path) => isWithin(path, repoRoot) && !isWithin(path, testFolder));
  const missing = inRepo.filter((path) => !attempt(() => entryAt(path)));
  // The lock is written as the run starts, and by the clock that stamps the other files.
  const runStart = inRepo.length > 0 && attempt(() => entryAt(lock))?.mtime;
  const refusals = deleteAllowed(paths, territory, fix, (path) => {
    const git = runStart && inRepo.includes(path) && olderGitIn(path, runStart);
    return git
      ? `${displayPath(dirname(git), repoRoot)} is a git repository that was there before this run`
      : undefined;
  });
  const patterns = missing.flatMap((path) => {
    const meant = firstMatch(path, repoRoot);
    if (meant === undefined) return [];
    const reason = `paths are taken literally, so ${displayPath(meant, repoRoot)} is still there`;
    return refusal(path, reason, territory, "list each path in full, or the folder that the test makes for them");
  });
  return [...refusals, ...patterns];
}

/** `issue_666`, `issue_666.zip` and `issue_666_v2`, but never `issue_6661` or `issue_666.1`. */
function belongsToIssue(name: string, issueId: string): boolean {
  const stem = `issue_${issueId}`;
  return name.startsWith(stem) && !/^(?:[A-Za-z0-9]|\.\d)/.test(name.slice(stem.length));
}

/** Deletes what a patch runner keeps for the suite's issue. Does nothing without an issue id. */
export function cleanIssueArtifacts({ config, repoRoot }: RunSetup, territory: Territory): Problem[] {
  const { issueId } = config.suite;
  if (issueId === undefined) return [];
  const patches = resolve(repoRoot, config.suite.patchesDir);
  const fix = "point suite.patches_dir at a folder of the repo that holds only generated files";
  const unreadable: Problem[] = [];
  const within = (name: string, wanted: (name: string) => boolean): string[] => {
    const folder = resolve(patches, name);
    try {
      return entriesOf(folder).filter(({ name }) => wanted(name)).map(({ name }) => `${folder}/${name}`);
    } catch (error) {
      unreadable.push(refusal(`${folder}/*`, reasonOf(error), territory, "make that a readable folder"));
      return [];
    }
  };
  const paths = [
    ...within("workspaces", (name) => name === `issue_${issueId}`),
    // Like a shell's `*`, which spares a `.gitkeep`. The run's own logs may be kept there too.
    ...within("logs", (name) => !name.startsWith(".")).filter((path) => !neededAt(path, territory)),
    ...["successful", "unsuccessful"].flatMap((folder) => within(folder, (name) => belongsToIssue(name, issueId))),
  ];
  return [...unreadable, ...deleteAllowed(paths, territory, fix)];
}
