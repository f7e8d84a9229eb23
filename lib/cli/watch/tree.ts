// Which files of a repo are watched.
import { dirname, join, relative, resolve } from "node:path";
import { attempt, entriesOf, entryAt, isFolder, isWithin } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import { centralLogPath } from "../../config/state_dir.ts";
import type { Project } from "../../config/types.ts";
import { ignoredAmong, ignoredBelow, submodulesOf, trackedBelow } from "../../isolation/git_listing.ts";

const UNWATCHED_FOLDER = /(?:^|\/)(?:\.git|\.badguys|node_modules|__pycache__)(?:\/|$)/;
/** What editors, and badguys itself, write on the way to saving a file. */
const DRAFT = /(?:~|\.sw[a-px]|\.\d+\.tmp|\/4913|\/\.#[^/]*|\/#[^/]*#)$/;

/** What there is to know of a project before its config has been read without an error. */
export type WatchedProject = Pick<Project, "repoRoot" | "configPath"> & Partial<Project>;

/** A folder that only happens to hold nothing but ignored files may get others at any time. */
function ignoredIn(workTree: string): string[] {
  const { folders = [], files = [] } = Object.groupBy(
    ignoredBelow(workTree),
    (path) => attempt(() => entryAt(path))?.isDirectory ? "folders" : "files",
  );
  return [...files, ...ignoredAmong(workTree, folders)];
}

/** Matches the lock and the logs, wherever the config puts them. */
function ownFiles({ repoRoot, config }: WatchedProject): RegExp | undefined {
  if (!config) return undefined;
  const places = [config.lock.path, config.suite.logsDir, centralLogPath({ repoRoot, config }, "{run_id}")];
  const sources = places.map((path) => resolve(repoRoot, path).split("{run_id}").map(escapeRegExp).join("\\w+"));
  return new RegExp(`^(?:${sources.join("|")})(?:/|$)`);
}

/** The files under test, which count even where git ignores them, as it does a compiled program. */
function programsOf({ config }: WatchedProject): string[] {
  const commands = config ? [config.suite.runnerCmd, ...Object.values(config.targets).map(({ cmd }) => cmd)] : [];
  return commands.flat().filter((word) => word.startsWith("/") && !isFolder(word));
}

/** The watched part of a repo, as it stood when this was made. */
export class WatchedTree {
  /** The repo, and then each submodule after the one that holds it. */
  readonly #workTrees: string[];
  readonly #ignored: Set<string>;
  readonly #own?: RegExp;
  /** These count wherever they are. */
  readonly #named: Set<string>;
  #tracked?: Set<string>;

  /** `outputs` are further files that a run writes. */
  constructor(readonly project: WatchedProject, private readonly outputs: readonly string[]) {
    this.#workTrees = [project.repoRoot, ...submodulesOf(project.repoRoot)];
    this.#ignored = new Set(this.#workTrees.flatMap(ignoredIn));
    this.#own = ownFiles(project);
    this.#named = new Set([...programsOf(project), ...project.configPath ? [project.configPath] : []]);
  }

  #isInTests(path: string): boolean {
    const { testsDir } = this.project;
    return testsDir !== undefined && isWithin(path, testsDir);
  }

  /** Whether a change to a path is of any interest. */
  covers(path: string): boolean {
    const { repoRoot, testsDir } = this.project;
    if (this.#named.has(path)) return true;
    if (DRAFT.test(path) || this.#own?.test(path) || this.outputs.includes(path)) return false;

    const root = this.#isInTests(path) ? testsDir! : repoRoot;
    if (!isWithin(path, root) || UNWATCHED_FOLDER.test(relative(root, path))) return false;
    // A suite that git ignores as a whole is still watched.
    if (root === testsDir && this.#isIgnored(testsDir)) return true;
    return !this.#isIgnored(path);
  }

  #isIgnored(path: string): boolean {
    return this.#ignored.has(path) || (path !== "/" && this.#isIgnored(dirname(path)));
  }

  /** Whether git tracks a file. */
  isTracked(path: string): boolean {
    return (this.#tracked ??= new Set(trackedBelow(this.project.repoRoot))).has(path);
  }

  /** Whether git ignores a file that may have appeared since this was made. */
  isNewlyIgnored(path: string): boolean {
    if (this.#named.has(path) || this.#isInTests(path) || this.isTracked(path)) return false;
    const workTree = this.#workTrees.findLast((folder) => isWithin(path, folder));
    if (workTree === undefined) return false;
    if (attempt(() => entryAt(path))) return ignoredAmong(workTree, [path]).length > 0;

    // What is gone may have been a folder, for which there are rules of their own. One that fits any name tells
    // nothing, and git takes an empty line that ends in CRLF for such a rule.
    const [asFolder, anyFolder] = [`${path}/`, join(dirname(path), "any-folder/")];
    const ignored = ignoredAmong(workTree, [path, asFolder, anyFolder]);
    return ignored.includes(path) || (ignored.includes(asFolder) && !ignored.includes(anyFolder));
  }

  /** Each is watched by itself, so that large ignored folders cost nothing. */
  folders(): string[] {
    const { repoRoot, testsDir = repoRoot } = this.project;
    const folders = new Set([repoRoot, testsDir].filter(isFolder));
    for (const folder of folders) {
      for (const { name, isDirectory } of attempt(() => entriesOf(folder)) ?? []) {
        if (isDirectory && this.covers(join(folder, name))) folders.add(join(folder, name));
      }
    }
    return [...new Set([...folders, ...[...this.#named].map(dirname).filter(isFolder)])];
  }
}
