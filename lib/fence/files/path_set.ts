import { type GlobMatcher, pathMatcher } from "../../base/glob.ts";
import { absoluteEntry, isGlob } from "../entries.ts";
import type { Ownership } from "../settings.ts";
import { type BytePath, toBytes, toText } from "../system.ts";
import { parentOf, realPath } from "./resolve.ts";

/** Some paths, each with all below it. A look-up takes the same time however many there are, globs aside. */
export class PathSet {
  readonly #paths = new Set<BytePath>();
  readonly #globs: { folder: BytePath; matches: GlobMatcher }[] = [];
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
    this.#globs.push({ folder, matches: pathMatcher([`/${parts.slice(firstGlob).join("/")}`]) });
  }

  #add(path: BytePath): void {
    this.#paths.add(path);
    while (path !== "/" && !this.#above.has(path = parentOf(path))) this.#above.add(path);
  }

  covers(path: BytePath): boolean {
    for (let place = path;; place = parentOf(place)) {
      if (this.#paths.has(place)) return true;
      if (place === "/") break;
    }
    return this.#globs.some(({ folder, matches }) =>
      path.startsWith(folder) && matches(toText(path.slice(folder.length)))
    );
  }

  /** Whether a folder must exist for one of the paths to be made. */
  needs(folder: BytePath): boolean {
    return this.#above.has(folder);
  }
}
