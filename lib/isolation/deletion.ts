import { basename, dirname, relative } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { attempt, displayPath, entriesOf, entryAt, isWithin, removeTree } from "../base/files.ts";
import { hasWildcard } from "../base/glob.ts";
import type { Problem } from "../base/problem.ts";
import { MountInTheWay } from "../base/remove_tree.ts";
import { firstMatch } from "../base/wildcards.ts";
import type { CleanupRule } from "../model/job.ts";
import { mountPoints } from "../process/linux/mounts.ts";
import { isOurLog } from "./test_log.ts";
import { gitObjection } from "./tracked.ts";

/** The only places in which cleanup may delete. */
export interface CleanupScope {
  repoRoot: string;
  testFolder: string;
  logFolder: string;
  lock: string;
  /** What the run itself needs, such as its lock and its logs. */
  reserved: readonly string[];
  onDeleted?(path: string): void;
}

/** A mount that was there before any test, such as a container's volume, is part of the repo like any folder. */
const MOUNTS_AT_START = new Set(mountPoints());

function newMountOnTheWay(folder: string): string | undefined {
  return mountPoints().find((point) => !MOUNTS_AT_START.has(point) && isWithin(folder, point));
}

/** What to do about a tree that could not be removed. */
export function removalFix(error: unknown): string {
  return error instanceof MountInTheWay
    ? "unmount it and delete the rest by hand; make the test unmount it even when a step fails"
    : "check its permissions, and delete it by hand";
}

function symlinkOnTheWay(folder: string, root: string): string | undefined {
  for (let path = folder; path !== root && isWithin(path, root); path = dirname(path)) {
    if (entryAt(path)?.isSymlink) return path;
  }
  return undefined;
}

/** The file at or below a path that the run itself needs, such as its lock, if there is one. */
function neededAt(path: string, { logFolder, reserved }: CleanupScope): string | undefined {
  return dirname(path) === logFolder && isOurLog(path) ? path : reserved.find((kept) => isWithin(kept, path));
}

/** Why a path may not be deleted, if so. */
function objection(path: string, scope: CleanupScope): string | undefined {
  const { repoRoot, testFolder } = scope;
  const isOwn = isWithin(path, testFolder);
  if (isWithin(repoRoot, path)) return path === repoRoot ? "it is the repo root" : "the repo lies inside it";
  if (!isOwn && !isWithin(path, repoRoot)) return "it is outside the repo and the test's own folders";
  const link = symlinkOnTheWay(dirname(path), isOwn ? testFolder : repoRoot);
  if (link) return `the way to it leads through the symlink ${displayPath(link, repoRoot)}`;
  const mount = newMountOnTheWay(dirname(path));
  if (mount) return `the way to it leads through the mount at ${displayPath(mount, repoRoot)}`;
  if (isOwn) return undefined;
  if (relative(repoRoot, path).toLowerCase().split("/").includes(".git")) return "it belongs to .git";
  const needed = neededAt(path, scope);
  if (needed) return `badguys needs ${displayPath(needed, repoRoot)}`;
  if (!entryAt(path)) return undefined;
  // Where names ignore case, git would not know the file under this spelling.
  const isSpelledAsOnDisk = attempt(() => Deno.realPathSync(dirname(path))) === dirname(path) &&
    entriesOf(dirname(path)).some(({ name }) => name === basename(path));
  return isSpelledAsOnDisk || !entryAt(path)
    ? gitObjection(path, repoRoot)?.reason
    : "it is spelled differently on disk";
}

function refusal(path: string, reason: string, scope: CleanupScope, fix: string): Problem {
  return {
    kind: "error",
    summary: `cleanup refused to delete ${displayPath(path, scope.repoRoot)}: ${reason}`,
    fix,
  };
}

/** Deletes those of the paths that may be deleted. Each of the others is a problem. */
function deleteAllowed(
  paths: readonly string[],
  scope: CleanupScope,
  fix: string,
  furtherObjection?: (path: string) => string | undefined,
): Problem[] {
  return paths.flatMap((path) => {
    try {
      const reason = objection(path, scope) ?? furtherObjection?.(path);
      if (reason) return refusal(path, reason, scope, fix);
      removeTree(path);
      scope.onDeleted?.(path);
      return [];
    } catch (error) {
      return refusal(path, reasonOf(error), scope, removalFix(error));
    }
  });
}

/** Finds a `.git` at or below a path that is older than `time`. Git tracks no file of such a nested repository. */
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

/** What holds for cleanup paths alone: a repository from before the run is the user's. */
function nestedRepoObjection(path: string, { repoRoot, testFolder, lock }: CleanupScope): string | undefined {
  if (isWithin(path, testFolder)) return undefined;
  // The lock is written as the run starts, and by the clock that stamps the other files.
  const runStart = attempt(() => entryAt(lock))?.mtime;
  const git = runStart && olderGitIn(path, runStart);
  return git ? `${displayPath(dirname(git), repoRoot)} is a git repository that was there before this run` : undefined;
}

/** Whether cleanup would delete a path as it is now, were it among a test's cleanup paths. */
export function mayBeCleanedUp(path: string, scope: CleanupScope): boolean {
  return attempt(() => !objection(path, scope) && !nestedRepoObjection(path, scope)) ?? false;
}

/** Deletes a test's cleanup paths. Each that may not be deleted, or that was meant as a pattern, is a problem. */
export function deletePaths(paths: readonly string[], scope: CleanupScope, fix: string): Problem[] {
  const { repoRoot, testFolder } = scope;
  const inRepo = paths.filter((path) => isWithin(path, repoRoot) && !isWithin(path, testFolder));
  const missing = inRepo.filter((path) => !attempt(() => entryAt(path)));
  const refusals = deleteAllowed(paths, scope, fix, (path) => nestedRepoObjection(path, scope));
  const patterns = missing.flatMap((path) => {
    const meant = hasWildcard(relative(repoRoot, path)) ? attempt(() => firstMatch(path, repoRoot)) : undefined;
    if (meant === undefined) return [];
    const reason = `paths are taken literally, so ${displayPath(meant, repoRoot)} is still there`;
    return refusal(path, reason, scope, "list each path in full, or the folder that the test makes for them");
  });
  return [...refusals, ...patterns];
}

/** Deletes what the rules name. Each entry that may not be deleted is a problem. */
export function applyCleanupRules(rules: readonly CleanupRule[], scope: CleanupScope): Problem[] {
  return rules.flatMap(({ folder, names, skipsOwnFiles, fix }) => {
    let entries: Deno.DirEntry[];
    try {
      entries = entriesOf(folder);
    } catch (error) {
      return refusal(`${folder}/*`, reasonOf(error), scope, "make that a readable folder");
    }

    const wanted = new RegExp(names);
    const paths = entries.filter(({ name }) => wanted.test(name)).map(({ name }) => `${folder}/${name}`);
    return deleteAllowed(skipsOwnFiles ? paths.filter((path) => !neededAt(path, scope)) : paths, scope, fix);
  });
}
