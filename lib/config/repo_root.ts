import { dirname, join } from "node:path";
import { entryAt, isFile } from "../base/files.ts";

/** Where a config is looked for, in order. */
export const DEFAULT_CONFIGS = ["badguys/config.toml", "suites/config.toml"] as const;

function findUpward(start: string, matches: (folder: string) => boolean): string | undefined {
  for (let folder = start;; folder = dirname(folder)) {
    if (matches(folder)) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The default config of a folder, if it has one. */
export function defaultConfigIn(folder: string): string | undefined {
  return DEFAULT_CONFIGS.map((path) => join(folder, path)).find(isFile);
}

/** The top of the git work tree that holds a folder. Found on disk, so an inherited GIT_DIR cannot mislead it. */
export function gitTopLevel(start: string): string | undefined {
  return findUpward(start, (folder) => entryAt(join(folder, ".git")) !== undefined);
}

/** The nearest folder at or above `cwd` with a default config; else git's top level; else `cwd`. */
export function findRepoRoot(cwd: string): string {
  const start = Deno.realPathSync(cwd);
  return findUpward(start, (folder) => defaultConfigIn(folder) !== undefined) ?? gitTopLevel(start) ?? start;
}
