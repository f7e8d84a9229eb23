// `suite.transcripts`: transcripts from anywhere in the repo.
import { extname, relative, resolve } from "node:path";
import { reasonOf, Refusal } from "../../base/errors.ts";
import { entryAt, isFolder } from "../../base/files.ts";
import { compareCodePoints } from "../../base/text.ts";
import { matchesOf } from "../../base/wildcards.ts";
import type { Project } from "../../config/types.ts";
import { preloadPackage } from "../../deps/on_demand.ts";
import { cramFormat, markdownFormat } from "./formats.ts";

const EXTENSIONS = [...markdownFormat.extensions, ...cramFormat.extensions];

/** As in a shell, a wildcard passes over hidden names. Nor does it lead into other people's packages. */
function admits(name: string, part: string): boolean {
  return name !== "node_modules" && (!name.startsWith(".") || part.startsWith("."));
}

function filesMatching(glob: string, repoRoot: string): string[] {
  const refuse = (what: string, fix: string): never => {
    throw new Refusal(`suite.transcripts: "${glob}" ${what}`, fix);
  };
  const literal = resolve(repoRoot, glob);
  if (isFolder(literal)) refuse("is a folder", `name its files, as in "${glob.replace(/\/+$/, "")}/*.t"`);

  let matches: string[] = [];
  try {
    matches = entryAt(literal) ? [literal] : [...matchesOf(relative(repoRoot, literal), repoRoot, admits)];
  } catch (error) {
    refuse(`cannot be searched: ${reasonOf(error)}`, "make that folder readable, or narrow the glob");
  }
  const files = matches.filter((path) => !isFolder(path));
  if (files.length === 0) refuse("matches no file", "correct it; it is relative to the repo root");

  const other = files.find((path) => !EXTENSIONS.includes(extname(path)));
  const fix = `make it end in ${EXTENSIONS.join(" or ")}`;
  if (other) refuse(`matches ${relative(repoRoot, other)}, which is no transcript`, fix);
  return files;
}

/** The files that the config lists, as absolute paths in code-point order. */
export async function listedTranscripts({ repoRoot, config }: Project): Promise<string[]> {
  await preloadPackage("picomatch");
  const files = config.suite.transcripts.flatMap((glob) => filesMatching(glob, repoRoot));
  // A file with two paths is one file.
  const byRealPath = new Map(files.map((path) => [entryAt(path)?.isSymlink ? path : Deno.realPathSync(path), path]));
  return [...byRealPath.keys()].sort(compareCodePoints);
}
