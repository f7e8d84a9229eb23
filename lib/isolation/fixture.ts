import { dirname, relative, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, entriesOf, entryAt, isFolder, isWithin, removeTree } from "../base/files.ts";
import { copyGitPointer } from "./git_pointers.ts";

/** A folder that is being copied, and those whose links led to it. All are real paths. */
type Roots = readonly [current: string, ...outer: string[]];

/**
 * The target to give the copy of a link. Undefined means that the file behind it must be copied instead: a link that
 * led out of the copy would let a test change real files.
 */
function linkText(link: string, root: string): string | undefined {
  const text = Deno.readLinkSync(link);
  const aim = resolve(dirname(link), text);
  const real = attempt(() => Deno.realPathSync(link));
  if (!text.startsWith("/") && !text.split("/").includes("..")) return text;
  if (isWithin(real ?? aim, root)) return relative(dirname(link), real ?? aim) || ".";
  if (real !== undefined) return Deno.statSync(real).isCharDevice ? real : undefined;
  if (!isFolder(dirname(aim))) return aim;
  throw new Error(`the broken link ${link} leads out of it, and a write through it would create ${aim}`);
}

function copyLink(link: string, copy: string, roots: Roots): void {
  const text = linkText(link, roots[0]);
  if (text !== undefined) return Deno.symlinkSync(text, copy);
  const real = Deno.realPathSync(link);
  if (isWithin(copy, real) || roots.some((root) => isWithin(root, real))) {
    throw new Error(`the link ${link} leads to a folder that holds the fixture or its copy`);
  }
  copyEntry(real, copy, [real, ...roots]);
}

function copyEntry(source: string, copy: string, roots: Roots): void {
  const { isSymlink, isFile, isDirectory, mode, mtime } = Deno.lstatSync(source);
  // An outer fixture may have put something there. A link must go, or the copy would be written through it.
  const earlier = entryAt(copy);
  if (earlier && !(earlier.isDirectory && isDirectory)) removeTree(copy);

  if (isSymlink) return copyLink(source, copy, roots);
  if (isFile && copyGitPointer(source, copy, roots[0], (from, to) => copyEntry(from, to, [from, ...roots]))) return;
  if (isFile) Deno.copyFileSync(source, copy);
  else if (isDirectory) {
    Deno.mkdirSync(copy, { recursive: true });
    copyInto(source, copy, roots);
    Deno.chmodSync(copy, mode! & 0o777);
  } else throw new Error(`${source} is neither a file, a folder nor a symlink`);
  // Tools such as make and tar go by these.
  if (mtime) Deno.utimeSync(copy, mtime, mtime);
}

function copyInto(from: string, to: string, roots: Roots): void {
  for (const { name } of entriesOf(from)) copyEntry(`${from}/${name}`, `${to}/${name}`, roots);
}

/** Copies a fixture's content into scratch, with modes, times and symlinks. A link that leads out becomes a copy. */
export function copyFixture(fixture: string, scratch: string): void {
  if (!isFolder(fixture)) {
    throw new Refusal(`the fixture ${fixture} is not a folder`, "correct its path, which is relative to the test file");
  }
  const root = Deno.realPathSync(fixture);
  try {
    if (isWithin(scratch, root)) throw new Error("the temporary folder lies inside it");
    copyInto(root, scratch, [root]);
  } catch (error) {
    throw new Refusal(
      `cannot copy the fixture ${fixture}: ${reasonOf(error)}`,
      "keep only readable files, folders and links to them in it; let a step make anything else",
    );
  }
}
