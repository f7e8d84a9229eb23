// A seed is the scratch and home that `once` steps have left. Each test that needs it starts from a copy.
import { Buffer } from "node:buffer";
import { reasonOf, Refusal } from "../base/errors.ts";
import type { Seed } from "../model/job.ts";
import { FileContent } from "../process/capture.ts";
import { copyEntries, listTree, type TreeEntry } from "./tree_copy.ts";

/** What a seed holds, and which of its files and links name the folder in which they were made. */
interface Contents {
  entries: TreeEntry[];
  toRewrite: string[];
}

function mentions(root: string, { path, type }: TreeEntry): boolean {
  if (type === "folder") return false;
  if (type === "link") return Deno.readLinkSync(`${root}/${path}`).includes(root);

  using content = new FileContent(`${root}/${path}`);
  return content.indexOf(root) >= 0;
}

/** Turns a finished job's folder into a seed. It moves, so that no path that was missed can lead a test into it. */
export function makeSeed(madeIn: string): Pick<Seed, "folder" | "madeIn"> {
  const folder = `${madeIn}.once`;
  try {
    const entries = [...listTree(madeIn, ["scratch", "home"])];
    const toRewrite = entries.filter((entry) => mentions(madeIn, entry)).map(({ path }) => path);
    Deno.renameSync(madeIn, folder);
    Deno.writeTextFileSync(`${folder}/contents.json`, JSON.stringify({ entries, toRewrite } satisfies Contents));
  } catch (error) {
    throw new Refusal(`cannot keep what the once steps left: ${reasonOf(error)}`, "make room in TMPDIR");
  }
  return { folder, madeIn };
}

function rewrite(copy: string, { type }: TreeEntry, oldPath: string, newPath: string): void {
  if (type === "link") {
    const target = Deno.readLinkSync(copy).replace(oldPath, () => newPath);
    Deno.removeSync(copy);
    return Deno.symlinkSync(target, copy);
  }

  const bytes = Buffer.from(Deno.readFileSync(copy));
  const [before, after] = [oldPath, newPath].map((path) => Buffer.from(path).toString("latin1"));
  // The folders of tests have paths of one length, nearly always. Another length would break a binary file.
  if (before.length !== after.length && bytes.includes(0)) return;

  Deno.chmodSync(copy, 0o600);
  Deno.writeFileSync(copy, Buffer.from(bytes.toString("latin1").replaceAll(before, () => after), "latin1"));
}

/** Copies a seed into a test's folder. Paths in it, such as that of a clone's origin, then lead to the copy. */
export function plantSeed({ folder, madeIn }: Seed, testFolder: string): void {
  try {
    const contents = JSON.parse(Deno.readTextFileSync(`${folder}/contents.json`)) as Contents;
    const toRewrite = new Set(contents.toRewrite);
    copyEntries(contents.entries, folder, testFolder, (entry) => {
      if (toRewrite.has(entry.path)) rewrite(`${testFolder}/${entry.path}`, entry, madeIn, testFolder);
    });
  } catch (error) {
    throw new Refusal(`cannot copy what the once steps left: ${reasonOf(error)}`, "make room in TMPDIR");
  }
}
