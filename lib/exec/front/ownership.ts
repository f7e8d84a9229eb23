// What a wrapped command owns.
import { join, resolve } from "node:path";
import { attempt, entriesOf, isFile, isWithin } from "../../base/files.ts";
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
  const caches = [...folders.flatMap((folder) => PROJECT_CACHES.map((name) => join(folder, name))), ...ofCargo];

  const tracked = repo === undefined ? [] : listedByGit(repo, "--", ...caches).map((path) => join(repo, path));
  return caches.filter((cache) => !tracked.some((path) => isWithin(path, cache)));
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

  // Husky keeps the hooks in a folder that git ignores. A hook planted there would run at the user's next commit.
  const hooks = repo && hooksFolder(repo);
  const ignored = (repo === undefined ? [] : [cwd, ...submodulesBelow(cwd, repo)].flatMap(ignoredBelow))
    .flatMap((path) => hooks ? allBut(hooks, path) : path);
  const temporaryCaches = createsIn.flatMap((folder) => TEMPORARY_CACHES.map((name) => join(folder, name)));

  // A variable may name a folder that is far more than a cache.
  const caches = sharedCaches(home, hostEnv())
    .map((path) => attempt(() => Deno.realPathSync(path)) ?? path)
    .filter((path) => ![cwd, home, ...createsIn].some((folder) => isWithin(folder, path)));

  return {
    ...ownership,
    write: [...settings.write, ...temporaryCaches],
    hooks,
    paths: [...ignored, ...projectCaches(site), ...caches],
  };
}
