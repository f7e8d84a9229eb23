// Keeps the folders of failed tests until the next run.
import { join } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { displayPath, removeTree } from "../base/files.ts";
import { count } from "../base/text.ts";
import { stateDir } from "../config/state_dir.ts";
import { copyEntries, listTree, type TreeEntry } from "../isolation/tree_copy.ts";
import type { TestResult } from "./events.ts";

const MEGABYTE = 1024 * 1024;
const MOST_FOR_A_TEST = 50 * MEGABYTE;
const MOST_FOR_A_RUN = 250 * MEGABYTE;
/** What even an empty file is taken to cost. */
const BLOCK_BYTES = 4096;
const PARTS = ["scratch", "home", "tmp"];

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

  /** Copies a failed test's folders, unless they are empty, and returns its result with their place. */
  keep(result: TestResult, testFolder: string): TestResult {
    const evidence = join(this.#folder, result.name.replaceAll("/", "_"));
    const noting = (note: string): string[] => [...result.notes ?? [], note];
    try {
      const { entries, leftOut } = this.#select(testFolder);
      const limits = `over the limit of ${MOST_FOR_A_TEST / MEGABYTE} MB a test or ${
        MOST_FOR_A_RUN / MEGABYTE
      } MB a run`;
      const notes = leftOut > 0 ? noting(`${count(leftOut, "file")} not kept: ${limits}`) : result.notes;
      if (entries.every(({ path }) => PARTS.includes(path))) return { ...result, notes };

      // An earlier attempt's.
      removeTree(evidence);
      Deno.mkdirSync(evidence, { recursive: true });
      copyEntries(entries, testFolder, evidence);
      return { ...result, evidence, notes };
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return result;
      return { ...result, notes: noting(`its folders could not be kept: ${reasonOf(error)}`) };
    }
  }
}
