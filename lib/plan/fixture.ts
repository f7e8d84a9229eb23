import { dirname, relative, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, entriesOf, isFolder, isWithin } from "../base/files.ts";

/** Where a copied link should point. One that left the fixture would let a command change the real files. */
function linkTarget(link: string, root: string): string {
  const target = Deno.readLinkSync(link);
  const aim = resolve(dirname(link), target);
  const real = attempt(() => Deno.realPathSync(link)) ?? aim;
  if (isWithin(aim, root) && isWithin(real, root)) {
    return target.startsWith("/") ? relative(dirname(link), aim) || "." : target;
  }
  if (isWithin(real, root)) return relative(dirname(link), real) || ".";
  if (isWithin(root, real)) throw new Error(`the link ${link} leads to a folder above the fixture`);
  return real;
}

function copyInto(from: string, to: string, root: string): void {
  for (const { name, isDirectory, isSymlink, isFile } of entriesOf(from)) {
    const [source, copy] = [`${from}/${name}`, `${to}/${name}`];
    if (isSymlink) Deno.symlinkSync(linkTarget(source, root), copy);
    else if (isFile) Deno.copyFileSync(source, copy);
    else if (!isDirectory) throw new Error(`${source} is neither a file, a folder nor a symlink`);
    else {
      Deno.mkdirSync(copy);
      copyInto(source, copy, root);
      Deno.chmodSync(copy, Deno.statSync(source).mode! & 0o777);
    }
  }
}

/** Copies a fixture's content into scratch, with modes and symlinks. */
export function copyFixture(fixture: string, scratch: string): void {
  if (!isFolder(fixture)) throw new Refusal(`the fixture ${fixture} is not a folder`, "correct its path");
  const root = Deno.realPathSync(fixture);
  try {
    if (isWithin(scratch, root)) throw new Error("the temporary folder lies inside it");
    copyInto(root, scratch, root);
  } catch (error) {
    throw new Refusal(
      `cannot copy the fixture ${fixture}: ${reasonOf(error)}`,
      "keep only plain files and links in it",
    );
  }
}
