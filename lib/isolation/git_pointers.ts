// Git ties a work tree to its repository with files that hold a path. Copied as they are, they lead to the original.
import { basename, dirname, relative, resolve } from "node:path";
import { attempt, entriesOf, isFile, isWithin } from "../base/files.ts";
import { pathNamedBy } from "./git_folders.ts";

/** The `.git` of a linked work tree or a submodule, and the file in which a repository names a linked work tree. */
const POINTER = /\/(?:\.git|worktrees\/[^/]+\/gitdir)$/;
/** What a linked work tree takes from its repository, besides objects. The rest is the main work tree's own. */
const SHARED = ["config", "refs", "packed-refs", "hooks", "info", "shallow"];
/** Objects are borrowed, since there may be many. The others tie a repository to more work trees. */
const LEFT_OUT = ["objects", "modules", "worktrees", "commondir", "gitdir", "locked"];

type Copier = (source: string, copy: string) => void;

/** The real path that a file names, if anything is there. */
function pathIn(file: string): string | undefined {
  const path = pathNamedBy(file);
  return path && attempt(() => Deno.realPathSync(path));
}

/** A hook is often a link into the work tree, and git passes over one that leads nowhere. */
function copyPart(source: string, copy: string, copyEntry: Copier): void {
  if (basename(source) !== "hooks") return copyEntry(source, copy);

  Deno.mkdirSync(copy, { recursive: true });
  for (const { name } of attempt(() => entriesOf(source)) ?? []) {
    if (attempt(() => Deno.statSync(`${source}/${name}`))) copyEntry(`${source}/${name}`, `${copy}/${name}`);
  }
}

/** Makes a `.git` folder with the history, index and config of `gitDir`, which writes nothing there. */
function makeRepository(gitDir: string, copy: string, copyEntry: Copier): void {
  const commonDir = pathIn(`${gitDir}/commondir`) ?? gitDir;
  Deno.mkdirSync(`${copy}/objects/info`, { recursive: true });
  Deno.writeTextFileSync(`${copy}/objects/info/alternates`, `${commonDir}/objects\n`);

  const shared = commonDir === gitDir ? [] : entriesOf(commonDir).filter(({ name }) => SHARED.includes(name));
  for (const { name } of shared) copyPart(`${commonDir}/${name}`, `${copy}/${name}`, copyEntry);
  for (const { name, isFile, isDirectory, isSymlink } of entriesOf(gitDir)) {
    // A file monitor keeps its socket here.
    const isData = isFile || isDirectory || isSymlink;
    if (isData && !LEFT_OUT.includes(name)) copyPart(`${gitDir}/${name}`, `${copy}/${name}`, copyEntry);
  }

  for (const config of [`${copy}/config`, `${copy}/config.worktree`].filter(isFile)) {
    const text = Deno.readTextFileSync(config).replace(/^[ \t]*(?:worktree|bare)[ \t]*=.*\n?/gim, "");
    Deno.removeSync(config);
    Deno.writeTextFileSync(config, text);
  }
}

/**
 * If a file is such a pointer, makes a copy that does not lead out of the copy of `root`, and returns true. A work tree
 * whose repository lies outside gets one of its own, and a repository forgets a work tree that lies outside.
 */
export function copyGitPointer(source: string, copy: string, root: string, copyEntry: Copier): boolean {
  const aim = POINTER.test(copy) ? pathIn(source) : undefined;
  const isWorkTree = basename(copy) === ".git";
  if (aim === undefined || !(isWorkTree ? isFile(`${aim}/HEAD`) : basename(aim) === ".git")) return false;

  if (isWithin(aim, root)) {
    const way = relative(dirname(source), aim);
    // Before 2.48, git takes only an absolute path to a work tree.
    Deno.writeTextFileSync(copy, isWorkTree ? `gitdir: ${way}\n` : `${resolve(dirname(copy), way)}\n`);
  } else if (isWorkTree) makeRepository(aim, copy, copyEntry);
  return true;
}
