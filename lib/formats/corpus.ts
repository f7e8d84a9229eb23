// `cases_from`: one case for each file that a glob matches.
import { Buffer } from "node:buffer";
import { basename, dirname, relative, resolve } from "node:path";
import { attempt, isFile, isFolder, isWithin } from "../base/files.ts";
import { compareCodePoints } from "../base/text.ts";
import type { JobInput } from "../model/job.ts";

/** The file that a case gets as `{{input}}`. */
export interface CaseInput {
  file: string;
  /** Whether the test gets a copy of its own, in place of the file itself. */
  isCopied?: boolean;
  /** Other content for that copy. */
  content?(): Uint8Array;
  /** For an input that is no file of the corpus: the arguments that run its case again. */
  rerunArgs?: string[];
}

/** A case's name is part of its log's file name, which has a limit in bytes. */
const LONGEST_NAME = 50;

/** A path as a name that is safe in brackets, in `-k` and as a file name. */
export function caseNameOf(path: string): string {
  return [...path.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "_")].slice(-LONGEST_NAME).join("");
}

/** The deepest folder that holds all the files. */
function commonFolder(files: readonly string[]): string {
  let folder = dirname(files[0]);
  for (const file of files) {
    while (!isWithin(file, folder)) folder = dirname(folder);
  }
  return folder;
}

/** Gives each file a name of its own. Files whose names come out alike are numbered. */
function nameCases(files: readonly string[]): Map<string, string> {
  const folder = commonFolder(files);
  const groups = Map.groupBy(files, (file) => caseNameOf(relative(folder, file)));
  const cases = new Map<string, string>();
  for (const [name, sharing] of groups) {
    // No plain name has a `~`, so a numbered one cannot meet another.
    sharing.forEach((file, index) => cases.set(index === 0 ? name : `${name}~${index + 1}`, file));
  }
  return cases;
}

function isReadable(path: string): boolean {
  using file = isFile(path) ? attempt(() => Deno.openSync(path)) : undefined;
  return file !== undefined;
}

/** The files that a test's glob matches, by the name of their case. Hidden files match only as they do in a shell. */
export function corpusOf(
  glob: string,
  testFile: string,
  refuse: (what: string, fix: string) => never,
): Map<string, string> {
  const cwd = dirname(testFile);
  // Importing node:fs would slow down every start.
  // deno-lint-ignore no-process-global
  const { globSync } = process.getBuiltinModule("node:fs");
  const files = globSync(glob, { cwd }).map((path) => resolve(cwd, path))
    .filter((path) => !isFolder(path))
    .sort(compareCodePoints);

  if (files.length === 0) {
    const fix = isFolder(resolve(cwd, glob))
      ? `that is a folder; write "${glob.replace(/\/+$/, "")}/*"`
      : "correct the glob, which is relative to the test's file";
    refuse(`"${glob}" matches no file`, fix);
  }

  const unusable = files.find((path) => !isReadable(path));
  if (unusable !== undefined) {
    refuse(`cannot read ${relative(cwd, unusable)}`, "make it a readable file with a UTF-8 name, or narrow the glob");
  }
  return nameCases(files);
}

/** A case's input, as the job with this folder gets it. */
export function inputFor({ file, isCopied, content }: CaseInput, folder: string): JobInput {
  if (!isCopied) return { path: file };

  const path = `${folder}/input/${basename(file)}`;
  return content ? { path, base64: Buffer.from(content()).toString("base64") } : { path, copyOf: file };
}
