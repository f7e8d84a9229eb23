// What a wrapped command owns.
import { dirname, join, relative, resolve } from "node:path";
import { attempt, entriesOf, entryAt, isFile, isWithin, targetOf } from "../../base/files.ts";
import { segmentMatcher } from "../../base/glob.ts";
import { hostEnv } from "../../base/host_env.ts";
import { type FenceSettings, type Ownership, SHARED_TEMP_FOLDERS } from "../../fence/settings.ts";
import { gitFolders, hooksFolder } from "../../isolation/git_folders.ts";
import {
  ignoredAmong,
  ignoredBelow,
  linkedWorkTrees,
  submodulesOf,
  trackedBelow,
} from "../../isolation/git_listing.ts";
import { PROJECT_CACHES, sharedCaches, sharedCargoFolders, TEMPORARY_CACHES } from "./caches.ts";
import { draftsOf } from "./drafts.ts";

/** Where the command runs. */
interface Site {
  cwd: string;
  /** What the config's paths start from. */
  root: string;
  /** The top of the git work tree, if there is one. */
  repo?: string;
}

/** A path without symlinks, if it exists. */
function realOrGiven(path: string): string {
  return attempt(() => Deno.realPathSync(path)) ?? path;
}

/** What git ignores below the current folder. Whatever comes later is the command's own creation. */
function ignoredPaths({ cwd, repo }: Site, submodules: readonly string[], home: string): string[] {
  if (repo === undefined) return [];

  // A repo of dotfiles ignores all else in the home, whole projects included. In a container the home may be a project.
  const isInTrackedHome = isWithin(cwd, home) && isWithin(home, repo);
  const isOfDotfiles = isInTrackedHome && ignoredAmong(repo, [join(cwd, "any/file")]).length > 0;
  return isOfDotfiles ? [] : [cwd, ...submodules.filter((path) => isWithin(path, cwd))].flatMap(ignoredBelow);
}

/** The paths that cover all of `path` except one folder. */
function allBut(folder: string, path: string): string[] {
  if (isWithin(path, folder)) return [];
  if (!isWithin(folder, path)) return [path];
  return (attempt(() => entriesOf(path)) ?? []).flatMap(({ name }) => allBut(folder, join(path, name)));
}

/** A runner keeps its cache at the project's top, also when it is started further down. */
function projectFolders({ cwd, repo }: Site): string[] {
  const folders = [cwd];
  while (repo !== undefined && folders[0] !== repo && isWithin(folders[0], repo)) folders.unshift(dirname(folders[0]));
  return folders;
}

/** `target` is a common name. Cargo marks its own, and makes it beside a manifest. */
function isCargoTarget(path: string): boolean {
  return attempt(() => entryAt(path)) ? isFile(`${path}/.rustc_info.json`) : isFile(join(dirname(path), "Cargo.toml"));
}

/** `MYPY_CACHE_DIR=/dev/null` turns a cache off, and must not let a command replace that device. */
function isSpecialFile(path: string): boolean {
  const info = targetOf(path);
  return info !== undefined && !info.isDirectory && !info.isFile;
}

/** Those of some caches that hold nothing of git's: no tracked file, and none of its own. */
function apartFromGit(caches: readonly string[], repo: string | undefined): string[] {
  if (repo === undefined) return [...caches];

  const inside = caches.filter((cache) => isWithin(cache, repo));
  const tracked = inside.length > 0 ? trackedBelow(repo, inside) : [];
  return caches.filter((cache) =>
    !isWithin(cache, join(repo, ".git")) && !tracked.some((path) => isWithin(path, cache))
  );
}

/** The globs for the caches in a temporary folder. A project that lies there may be named like one, and is none. */
function temporaryCaches(folder: string, { cwd, repo }: Site): string[] {
  if (apartFromGit([folder], repo).length === 0) return [];

  const [top] = relative(folder, cwd).split("/");
  // The library for globs takes long to load, so it is asked last.
  const holdsProject = (glob: string): boolean => top.startsWith(glob.split(/[*[]/)[0]) && segmentMatcher(glob)(top);
  return TEMPORARY_CACHES.filter((glob) => !holdsProject(glob)).map((glob) => join(folder, glob));
}

/** The caches that the command owns, and the globs for what tools make on the way to them. */
function cachesAt(site: Site, home: string, temporary: readonly string[]): { caches: string[]; drafts: string[] } {
  const folders = projectFolders(site);
  const targets = folders.map((folder) => join(folder, "target")).filter(isCargoTarget);
  const inProject = folders.flatMap((folder) => PROJECT_CACHES.map((name) => join(folder, name)));

  // A variable may name a folder that is far more than a cache.
  const shared = sharedCaches(home, hostEnv())
    .map(realOrGiven)
    .filter((path) => !isSpecialFile(path) && ![site.cwd, home, ...temporary].some((folder) => isWithin(folder, path)));
  const caches = apartFromGit([...inProject, ...targets, ...shared], site.repo);

  // Below the current folder, a draft is the command's own creation.
  const elsewhere = caches.filter((cache) => !isWithin(cache, site.cwd));
  return { caches, drafts: draftsOf(elsewhere, [...targets, ...sharedCargoFolders(home, hostEnv())]) };
}

/** The folders in which the command may create things directly. */
function temporaryFolders(cwd: string): string[] {
  const chosen = hostEnv().TMPDIR;
  const real = chosen && attempt(() => Deno.realPathSync(resolve(cwd, chosen)));
  return [...new Set([...SHARED_TEMP_FOLDERS, ...real ? [real] : []])];
}

/** All that the command owns from the start, and where it may create more. */
export function ownershipAt(site: Site, settings: FenceSettings): Ownership {
  const { cwd, root, repo } = site;
  const home = realOrGiven(resolve(cwd, hostEnv().HOME || "/"));
  const createsIn = temporaryFolders(cwd);
  const ownership = { ...settings, root, home, paths: [], createsBelow: [cwd], createsIn };
  if (settings.mode === "off") return ownership;

  const submodules = repo === undefined ? [] : submodulesOf(repo);
  const { caches, drafts } = cachesAt(site, home, createsIn);
  const paths = [...ignoredPaths(site, submodules, home), ...caches];

  const repos = repo === undefined ? [] : [repo, ...submodules];
  // Husky keeps the hooks in a folder that git ignores. A hook planted there would run at the user's next commit.
  const hooks = repos.map(hooksFolder);
  // Other work trees, with their uncommitted work, often lie in such a folder too.
  const workTrees = repos.flatMap(linkedWorkTrees);
  // So does the history, where `.git` only points to it.
  const histories = repos.map((path) => realOrGiven(gitFolders(path).commonDir));
  // A bare repo may hold its work trees, and so the current folder.
  const spared = [...hooks, ...[...workTrees, ...histories].filter((path) => !isWithin(cwd, path))];

  return {
    ...ownership,
    write: [...settings.write, ...drafts, ...createsIn.flatMap((folder) => temporaryCaches(folder, site))],
    hooks,
    paths: spared.reduce((rest, folder) => rest.flatMap((path) => allBut(folder, path)), paths),
  };
}
