// Keeps the folders of failed tests until the next run.
import { join } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { displayPath, removeTree } from "../base/files.ts";
import { count } from "../base/text.ts";
import { stateDir } from "../config/state_dir.ts";
import { copyEntries, listTree, type TreeEntry } from "../isolation/tree_copy.ts";

const MEGABYTE = 1024 * 1024;
const MOST_FOR_A_TEST = 50 * MEGABYTE;
const MOST_FOR_A_RUN = 250 * MEGABYTE;
const LIMITS = `${MOST_FOR_A_TEST / MEGABYTE} MB a test or ${MOST_FOR_A_RUN / MEGABYTE} MB a run`;
/** What even an empty file is taken to cost. */
const BLOCK_BYTES = 4096;
const PARTS = ["scratch", "home", "tmp"];

/** Where the copy of a job's folders is, if there is one, and what is missing from it. */
interface Kept {
  path?: string;
  notes: string[];
}

/** The evidence of one run. */
export class Evidence {
  readonly #folder: string;
  #roomLeft = MOST_FOR_A_RUN;

  /** Clears that of the run before. */
  constructor(repoRoot: string) {
    this.#folder = join(stateDir(repoRoot), "failed");
    try {
      removeTree(this.#folder);
    } catch (error) {
      throw new Refusal(`cannot clear ${displayPath(this.#folder, repoRoot)}: ${reasonOf(error)}`, "remove it by hand");
    }
  }

  /** What fits of a test's folders, and how many entries do not. */
  #select(testFolder: string): { entries: TreeEntry[]; leftOut: number } {
    let room = Math.min(MOST_FOR_A_TEST, this.#roomLeft);
    const entries: TreeEntry[] = [];
    let leftOut = 0;

    for (const entry of listTree(testFolder, PARTS)) {
      // A folder costs the least, so nothing is kept whose folder is not.
      const cost = entry.type === "file" ? Math.max(entry.size, BLOCK_BYTES) : BLOCK_BYTES;
      if (cost > room) {
        leftOut++;
        continue;
      }
      room -= cost;
      this.#roomLeft -= cost;
      // Whatever clears the repo next must be able to, and nothing kept may run as its owner.
      entries.push({ ...entry, mode: entry.mode & 0o777 | (entry.type === "folder" ? 0o700 : 0) });
    }
    return { entries, leftOut };
  }

  /** What is kept is not masked, so it is shut to other users, and to git whatever the `.gitignore` above it says. */
  #prepareFolder(): void {
    Deno.mkdirSync(this.#folder, { recursive: true });
    Deno.chmodSync(this.#folder, 0o700);
    Deno.writeTextFileSync(join(this.#folder, ".gitignore"), "*\n");
  }

  /** Copies the folders of a failed job, unless they are empty. */
  keep(name: string, testFolder: string): Kept {
    const path = join(this.#folder, name.replaceAll("/", "_"));
    try {
      const { entries, leftOut } = this.#select(testFolder);
      const notes = leftOut > 0 ? [`${count(leftOut, "file")} not kept: over the limit of ${LIMITS}`] : [];
      if (entries.every((entry) => PARTS.includes(entry.path))) return { notes };

      this.#prepareFolder();
      // An earlier attempt's.
      removeTree(path);
      Deno.mkdirSync(path);
      copyEntries(entries, testFolder, path);
      return { path, notes };
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return { notes: [] };
      return { notes: [`its folders could not be kept: ${reasonOf(error)}`] };
    }
  }
}
