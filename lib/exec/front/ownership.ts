// What a wrapped command owns.
import { join, relative, resolve } from "node:path";
import { attempt, entriesOf, isFile, isWithin } from "../../base/files.ts";
import { segmentMatcher } from "../../base/glob.ts";
import { hostEnv } from "../../base/host_env.ts";
import { type FenceSettings, type Ownership, SHARED_TEMP_FOLDERS } from "../../fence/settings.ts";
import { hooksFolder } from "../../isolation/git_folders.ts";
import { askGit } from "../../process/git.ts";
import { PROJECT_CACHES, sharedCaches, TEMPORARY_CACHES } from "./caches.ts";

/** Where the command runs. */
interface Site {
  cwd: string;
  /** What the config's paths start from. */
  root: string;
  /** The top of the git work tree, if there is one. */
  repo?: string;
}

function listedByGit(folder: string, ...args: string[]): string[] {
  return askGit(folder, ["ls-files", "-z", ...args]).stdout.split("\0").filter(Boolean);
}

/** What git ignores below a folder now. Whatever comes later is the command's own creation. */
function ignoredBelow(folder: string): string[] {
  const ignored = listedByGit(folder, "--others", "--ignored", "--exclude-standard", "--directory");
  return ignored.map((path) => resolve(folder, path)).filter((path) => isWithin(path, folder));
}

/** The submodules below a folder that are checked out, at any depth. */
function submodulesBelow(folder: string, repo: string): string[] {
  if (!isFile(join(repo, ".gitmodules"))) return [];

  const links = listedByGit(folder, "--stage").filter((line) => line.startsWith("160000 "));
  const present = links.map((line) => join(folder, line.slice(line.indexOf("\t") + 1)))
    .filter((path) => attempt(() => Deno.lstatSync(join(path, ".git"))));
  return present.flatMap((path) => [path, ...submodulesBelow(path, path)]);
}

/** The paths that cover all of `path` except one folder. */
function allBut(folder: string, path: string): string[] {
  if (isWithin(path, folder)) return [];
  if (!isWithin(folder, path)) return [path];
  return (attempt(() => entriesOf(path)) ?? []).flatMap(({ name }) => allBut(folder, join(path, name)));
}

/** A runner keeps its cache at the project's top, also when it is started further down. */
function projectCaches({ cwd, repo }: Site): string[] {
  const folders = [...new Set([cwd, repo ?? cwd])];
  // `target` is a common name. Cargo marks its own.
  const ofCargo = folders.map((folder) => join(folder, "target")).filter((path) => isFile(`${path}/.rustc_info.json`));
  return [...folders.flatMap((folder) => PROJECT_CACHES.map((name) => join(folder, name))), ...ofCargo];
}

/** Those of some caches that hold nothing of git's: no tracked file, and none of its own. */
function apartFromGit(caches: readonly string[], repo: string | undefined): string[] {
  if (repo === undefined) return [...caches];

  const inside = caches.filter((cache) => isWithin(cache, repo));
  const tracked = listedByGit(repo, "--", ...inside).map((path) => join(repo, path));
  return caches.filter((cache) =>
    !isWithin(cache, join(repo, ".git")) && !tracked.some((path) => isWithin(path, cache))
  );
}

/** The globs for the caches in a temporary folder. A project that lies there may be named like one, and is none. */
function temporaryCaches(folder: string, { cwd, repo }: Site): string[] {
  if (repo !== undefined && isWithin(folder, repo)) return [];

  const [top] = relative(folder, cwd).split("/");
  // The library for globs takes long to load, so it is asked last.
  const holdsProject = (glob: string): boolean => top.startsWith(glob.split(/[*[]/)[0]) && segmentMatcher(glob)(top);
  return TEMPORARY_CACHES.filter((glob) => !holdsProject(glob)).map((glob) => join(folder, glob));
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
  const home = hostEnv().HOME || "/";
  const createsIn = temporaryFolders(cwd);
  const ownership = { ...settings, root, home, paths: [], createsBelow: [cwd], createsIn };
  if (settings.mode === "off") return ownership;

  const ignored = repo === undefined ? [] : [cwd, ...submodulesBelow(cwd, repo)].flatMap(ignoredBelow);

  // A variable may name a folder that is far more than a cache.
  const shared = sharedCaches(home, hostEnv())
    .map((path) => attempt(() => Deno.realPathSync(path)) ?? path)
    .filter((path) => ![cwd, home, ...createsIn].some((folder) => isWithin(folder, path)));
  const paths = [...ignored, ...apartFromGit([...projectCaches(site), ...shared], repo)];

  // Husky keeps the hooks in a folder that git ignores. A hook planted there would run at the user's next commit.
  const hooks = repo && hooksFolder(repo);
  return {
    ...ownership,
    write: [...settings.write, ...createsIn.flatMap((folder) => temporaryCaches(folder, site))],
    hooks,
    paths: hooks ? paths.flatMap((path) => allBut(hooks, path)) : paths,
  };
}
