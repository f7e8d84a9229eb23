// What is left of the fence without the kernel guard: a look at the repo before and after.
import { join, relative } from "node:path";
import { attempt, displayPath, entriesOf, entryAt, isWithin } from "../base/files.ts";
import { pathMatcher } from "../base/glob.ts";
import type { Problem } from "../base/problem.ts";
import { absoluteEntry } from "../fence/entries.ts";
import type { Ownership } from "../fence/settings.ts";
import { askGit } from "../process/git.ts";
import { gitFolders } from "./git_folders.ts";

/** A stamp for each watched file that exists, by absolute path. */
export type RepoState = ReadonlyMap<string, string>;

const MOST_LISTED = 8;

function filesAt(path: string): string[] {
  if (!attempt(() => entryAt(path))?.isDirectory) return [path];
  return (attempt(() => entriesOf(path)) ?? []).flatMap(({ name }) => filesAt(join(path, name)));
}

function stampOf(path: string): string | undefined {
  const entry = attempt(() => entryAt(path));
  // A submodule's folder changes with every untracked file in it.
  return entry && (entry.isDirectory ? "folder" : `${entry.ino} ${entry.size} ${entry.mode} ${entry.mtime?.getTime()}`);
}

/** Returns a function that reads the state of a repo's tracked files, refs, config and hooks. */
export function repoStateReader(repoRoot: string): () => RepoState {
  const { gitDir, commonDir } = gitFolders(repoRoot);
  const ofGit = [
    ...["HEAD", "config.worktree"].map((name) => join(gitDir, name)),
    ...["refs", "packed-refs", "reftable", "config", "hooks"].map((name) => join(commonDir, name)),
  ];
  let tracked: string[] = [];
  let indexStamp: string | undefined;

  return () => {
    const stamp = stampOf(join(gitDir, "index"));
    if (stamp !== indexStamp) {
      const names = askGit(repoRoot, ["ls-files", "-z"]).stdout.split("\0").slice(0, -1);
      tracked = names.map((name) => join(repoRoot, name));
      indexStamp = stamp;
    }

    const state = new Map<string, string>();
    for (const path of [...tracked, ...ofGit.flatMap(filesAt)]) {
      const stamp = stampOf(path);
      if (stamp !== undefined) state.set(path, stamp);
    }
    return state;
  };
}

/** The paths that differ between two states, less those that `write` allows. */
export function changedPaths(
  before: RepoState,
  after: RepoState,
  allowed: Pick<Ownership, "write" | "root" | "home">,
): string[] {
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter((path) =>
    before.get(path) !== after.get(path)
  );
  if (changed.length === 0) return [];

  const entries = allowed.write.map((entry) => absoluteEntry(entry, allowed));
  const inRepo = entries.filter((entry) => isWithin(entry, allowed.root));
  const matches = pathMatcher(inRepo.map((entry) => `/${relative(allowed.root, entry)}`));
  return changed.filter((path) =>
    !entries.some((entry) => isWithin(path, entry)) && !matches(relative(allowed.root, path))
  );
}

/** The problem of a repo in which these paths have changed. */
export function changedRepoProblem(paths: readonly string[], repoRoot: string, ranAlone = true): Problem {
  const [first, ...others] = paths.map((path) => displayPath(path, repoRoot));
  const details = [
    ...others.slice(0, MOST_LISTED).map((path) => `also changed: ${path}`),
    ...others.length > MOST_LISTED ? [`and ${others.length - MOST_LISTED} more`] : [],
    ...ranAlone ? [] : ["other tests ran beside it; --jobs 1 tells which one did it"],
  ];
  return {
    kind: "breach",
    summary: `${first} changed in the repo, and without the kernel guard that was not prevented`,
    details: details.join("\n"),
    fix: "undo it by hand; then keep it to the test's own folders, " +
      `or allow it under [fence] with write = [${JSON.stringify(first)}]`,
  };
}
