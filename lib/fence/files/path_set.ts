import { type GlobMatcher, pathMatcher } from "../../base/glob.ts";
import { absoluteEntry, isGlob } from "../entries.ts";
import type { Ownership } from "../settings.ts";
import { type BytePath, toBytes, toText } from "../system.ts";
import { parentOf, realPath } from "./resolve.ts";

/** A glob below a folder. */
interface Glob {
  /** Ends in a slash. */
  folder: BytePath;
  /** What every match starts with. */
  start: BytePath;
  pattern: string;
  matches?: GlobMatcher;
}

/** The library for globs takes long to load, so it is left alone where the start of a path tells enough. */
function globCovers(glob: Glob, path: BytePath): boolean {
  if (!path.startsWith(glob.start)) return false;
  if (/^[^*?[{/]+\*$/.test(glob.pattern)) return true;

  glob.matches ??= pathMatcher([`/${glob.pattern}`]);
  return glob.matches(toText(path.slice(glob.folder.length)));
}

/** Some paths, each with all below it. A look-up takes the same time however many there are, globs aside. */
export class PathSet {
  readonly #paths = new Set<BytePath>();
  readonly #globs: Glob[] = [];
  /** The folders on the way to them. */
  readonly #above = new Set<BytePath>();

  /** Starts with absolute paths, which are taken as they are. */
  constructor(paths: readonly string[] = []) {
    for (const path of paths) this.#add(realPath(toBytes(path), false));
  }

  /** Adds what a user wrote, which may be relative, a symlink or a glob. */
  addEntry(entry: string, base: Pick<Ownership, "root" | "home">): void {
    const literal = toBytes(absoluteEntry(entry, base));
    this.#add(realPath(literal, false));
    this.#add(realPath(literal));

    const parts = entry.split("/");
    const firstGlob = parts.findIndex(isGlob);
    if (firstGlob < 0) return;

    const start = parts.slice(0, firstGlob).map((part) => `${part}/`).join("");
    const folder = realPath(toBytes(absoluteEntry(start, base))).replace(/\/?$/, "/");
    const pattern = parts.slice(firstGlob).join("/");
    this.#globs.push({ folder, start: folder + toBytes(pattern.split(/[*?[{]/)[0]), pattern });
  }

  #add(path: BytePath): void {
    this.#paths.add(path);
    while (path !== "/" && !this.#above.has(path = parentOf(path))) this.#above.add(path);
  }

  covers(path: BytePath): boolean {
    if (this.#paths.size === 0) return false;

    for (let place = path;; place = parentOf(place)) {
      if (this.#paths.has(place)) return true;
      if (place === "/") break;
    }
    return this.#globs.some((glob) => globCovers(glob, path));
  }

  /** Whether a folder must exist for one of the paths to be made. */
  needs(folder: BytePath): boolean {
    return this.#above.has(folder);
  }
}
