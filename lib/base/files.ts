import { dirname, relative } from "node:path";

export { removeTree } from "./remove_tree.ts";

// Taken before test code can mock them, since checks and guards look at files while its mocks are in place.
const { lstatSync, statSync, readDirSync } = Deno;

function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** The result of a file operation, or undefined when the path does not exist. Other errors pass through. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The result of an operation whose failure, for whatever reason, just means "no answer". */
export function attempt<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

/** What is at a path, without following a last symlink. */
export function entryAt(path: string): Deno.FileInfo | undefined {
  return unlessMissing(() => lstatSync(path));
}

/** What a path leads to, if anything that can be looked at. */
export function targetOf(path: string): Deno.FileInfo | undefined {
  return attempt(() => statSync(path));
}

/** Whether a path leads to a regular file. */
export function isFile(path: string): boolean {
  return targetOf(path)?.isFile ?? false;
}

/** Whether a path leads to a folder. */
export function isFolder(path: string): boolean {
  return targetOf(path)?.isDirectory ?? false;
}

/** The entries of a folder; none if it does not exist. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  return unlessMissing(() => [...readDirSync(folder)]) ?? [];
}

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A path as the user would type it from `base`: relative below it, absolute elsewhere. */
export function displayPath(path: string, base: string): string {
  return isWithin(path, base) ? relative(base, path) || "." : path;
}

/** Writes all the bytes, however the system splits them. */
export function writeAll(file: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += file.writeSync(done === 0 ? bytes : bytes.subarray(done));
}

/** Replaces a file in one step, so that a kill never leaves half of it. */
export function replaceFile(path: string, text: string): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${Deno.pid}.tmp`;
  Deno.writeTextFileSync(draft, text);
  Deno.renameSync(draft, path);
}
