// Whether a fix needs ignored files that the fixer wrote, which a fresh clone would lack. It works for any language.
import { basename, dirname, join, relative } from "node:path";
import { attempt, entriesOf, entryAt, isWithin, removeTree } from "../../base/files.ts";
import { stateDir } from "../../config/state_dir.ts";
import type { RepoContext } from "../context/context.ts";
import { CACHE } from "../repo/workspace.ts";
import { listProjectFiles } from "../source/source_tree.ts";
import type { TreeChange } from "./change.ts";
import { builtIn, type Period } from "./ignored_files.ts";

/** A tool's own folder, which would break if some of its files were taken out, has such a name or holds such a file. */
const TOOL_FOLDER = /^(?:node_modules|\.?venv)$/;
const TOOL_MARK = /^(?:CACHEDIR\.TAG|CMakeCache\.txt|pyvenv\.cfg|\.git)$/;

const COMPILED = /\.(?:o|a|so|dylib|class|jar|wasm|node)$/;
const TRANSPILED = /\.(?:[cm]?js|css|map|d\.ts)$/;

/** A path, and all below it but caches and tools' own folders. A folder comes before what it holds. */
function pathsAt(path: string, isFolder = entryAt(path)?.isDirectory): string[] {
  if (!isFolder) return CACHE.test(basename(path)) || basename(path) === ".gitignore" ? [] : [path];
  if (CACHE.test(`${basename(path)}/`) || TOOL_FOLDER.test(basename(path))) return [];

  const entries = attempt(() => entriesOf(path)) ?? [];
  if (entries.some(({ name }) => TOOL_MARK.test(name))) return [];
  return [path, ...entries.flatMap(({ name, isDirectory }) => pathsAt(join(path, name), isDirectory))];
}

/** The ignored files and folders, as absolute paths. */
export function ignoredPaths({ project, workspace }: RepoContext): Set<string> {
  const roots = workspace.ignored.map((path) => join(workspace.git.top, path.replace(/\/$/, "")));
  return new Set(roots.filter((path) => !isWithin(path, stateDir(project.repoRoot))).flatMap((path) => pathsAt(path)));
}

function isBinaryProgram(path: string): boolean {
  const entry = entryAt(path);
  if (!entry?.isFile || !(entry.mode! & 0o100)) return false;

  using file = Deno.openSync(path);
  const head = new Uint8Array(64);
  return head.subarray(0, file.readSync(head) ?? 0).includes(0);
}

/** Tells what a build has plainly made: compiled code, and what is named after a source or a template. */
function buildOutputTest(repoRoot: string): (path: string) => boolean {
  const stemOf = (path: string): string => basename(path).split(".")[0];
  const names = new Set(listProjectFiles(repoRoot).map((file) => basename(file)));
  const stems = new Set([...names].filter((name) => /\.(?:[cm]?[jt]sx?|s[ac]ss|less)$/.test(name)).map(stemOf));

  return (path) =>
    COMPILED.test(path) || (TRANSPILED.test(path) && stems.has(stemOf(path))) || names.has(`${basename(path)}.in`) ||
    Boolean(attempt(() => isBinaryProgram(path)));
}

/** The topmost ignored paths that `known` lacks, less those that hold build output. Relative to the repo root. */
export function newIgnored(context: RepoContext, known: ReadonlySet<string>): string[] {
  const { repoRoot } = context.project;
  const added = ignoredPaths(context).difference(known);
  if (added.size === 0) return [];

  const isBuilt = buildOutputTest(repoRoot);
  return [...added].filter((path) => !added.has(dirname(path)) && !pathsAt(path).some(isBuilt))
    .map((path) => relative(repoRoot, path));
}

/** Does some work with these paths out of the way. They wait among the records, where a kill cannot lose them. */
export async function withoutPaths<T>(
  { project: { repoRoot }, records, say }: RepoContext,
  paths: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  const shelf = records.path(records.newLogName("ignored"));
  const moves = paths.map((path) => [join(repoRoot, path), join(shelf, path.replaceAll("../", "__/"))]);
  const move = (from: string, to: string): boolean | undefined =>
    attempt(() => {
      Deno.mkdirSync(dirname(to), { recursive: true });
      Deno.renameSync(from, to);
      return true;
    });
  const moved = moves.filter(([home, away]) => move(home, away));

  try {
    return await work();
  } finally {
    const stranded = moved.filter(([home, away]) => {
      // What is there now, the tests have just made.
      if (entryAt(away)) attempt(() => removeTree(home));
      return !move(away, home);
    });

    if (stranded.length === 0) removeTree(shelf);
    else say(`  some of the fixer's ignored files could not be put back, and are in ${records.show(shelf)}`);
  }
}

/**
 * The ignored files that the fixer wrote and that the project names only since the change, less those under `tried`.
 * A file that was there before may be the user's, so it is judged by its name and never moved.
 */
export async function newlyNamed(
  context: RepoContext,
  period: Period,
  { from, to }: TreeChange,
  tried: readonly string[],
): Promise<string[]> {
  const { project: { repoRoot }, workspace: { git, ignored, store } } = context;
  const written = builtIn(context, period).filter((file) => !tried.some((path) => isWithin(file, path)));
  if (written.length === 0) return [];

  const diff = await store.run(["diff-tree", "-r", "-p", "-U0", "--no-renames", from, to]);
  const added = diff.split("\n").filter((line) => /^\+(?!\+\+ )/.test(line)).join("\n");
  const words = new Set(added.match(/[\p{L}\p{N}_.-]+/gu));
  const isBuilt = buildOutputTest(repoRoot);
  const found: string[] = [];

  for (const file of written.filter((path) => words.has(basename(path)))) {
    // A bare name says too little in a folder of output, as `index.html` does, or without an extension, as `out` does.
    const isInOutput = ignored.some((path) =>
      path.endsWith("/") && isWithin(join(repoRoot, file), join(git.top, path.slice(0, -1)))
    );
    const name = basename(file).includes(".") && !isInOutput ? basename(file) : file.split("/").slice(-2).join("/");
    if (!/[./]/.test(name) || !added.includes(name)) continue;

    const earlier = await store.ask(["grep", "-lF", "-e", name, from]) ?? "";
    const isNew = earlier.split("\n").every((line) => !line || line.endsWith(".gitignore"));
    if (isNew && !isBuilt(join(repoRoot, file))) found.push(file);
  }

  return found;
}
