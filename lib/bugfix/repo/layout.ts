// What a git tree cannot hold: permissions, and folders without a file. Git deletes such a folder when it takes the
// last file out, as it does after each test that wrote there.
import { dirname, join } from "node:path";
import { attempt, entriesOf, entryAt } from "../../base/files.ts";

const OWNER_MAY_RUN = 0o100;
const PERMISSIONS = 0o7777;

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export function withFolders(path: string): string[] {
  const parts = path.split("/").filter(Boolean);
  return parts.map((_, index) => parts.slice(0, index + 1).join("/"));
}

/** The permissions and the empty folders of a work tree, as they were when this was made. */
export class Layout {
  /** A folder comes before what it holds. */
  readonly #entries = new Map<string, { mode: number; isFolder: boolean }>();
  readonly #withoutFiles = new Set<string>();

  /** The paths in `excluded` are relative to `top`, and a folder's ends in a slash. */
  constructor(private readonly top: string, private readonly excluded: ReadonlySet<string>) {
    this.#read("");
  }

  /** Returns whether there is a file at or below a folder. */
  #read(folder: string): boolean {
    let hasFiles = false;

    for (const { name } of attempt(() => entriesOf(join(this.top, folder))) ?? []) {
      const path = join(folder, name);
      if (name === ".git" || this.excluded.has(path) || this.excluded.has(`${path}/`)) continue;

      const entry = entryAt(join(this.top, path));
      if (entry?.isFile || entry?.isDirectory) {
        this.#entries.set(path, { mode: entry.mode! & PERMISSIONS, isFolder: entry.isDirectory });
      }

      if (!entry?.isDirectory || this.#read(path)) hasFiles = true;
      else this.#withoutFiles.add(path);
    }

    return hasFiles;
  }

  #restoreOne(path: string): void {
    const known = this.#entries.get(path);
    if (!known) return;

    const place = join(this.top, path);
    const entry = entryAt(place);
    if (entry && (entry.mode! & PERMISSIONS) === known.mode) return;

    // A fixer may have put a link where a folder was, and what that leads to is not ours.
    if (attempt(() => Deno.realPathSync(dirname(place))) !== dirname(place)) return;

    if (!entry) {
      if (!this.#withoutFiles.has(path)) return;
      Deno.mkdirSync(place);
      return Deno.chmodSync(place, known.mode);
    }

    // Whether a file may be run is part of a snapshot, so it can be part of a fix.
    const runsAlike = (entry.mode! & OWNER_MAY_RUN) === (known.mode & OWNER_MAY_RUN);
    if (known.isFolder ? entry.isDirectory : entry.isFile && runsAlike) Deno.chmodSync(place, known.mode);
  }

  /** Puts it back at these paths and the folders above them, or else everywhere. */
  restore(paths?: readonly string[]): void {
    for (const path of paths ? new Set(paths.flatMap(withFolders)) : this.#entries.keys()) this.#restoreOne(path);
  }
}
