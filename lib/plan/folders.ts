import { removeTree } from "../base/files.ts";

const PARTS = ["scratch", "home", "tmp"];

/** Makes a test's folder, with its empty scratch, home and temporary folders. */
export function createTestFolder(folder: string): void {
  Deno.mkdirSync(folder, { mode: 0o700, recursive: true });
  for (const part of PARTS) {
    Deno.mkdirSync(`${folder}/${part}`, { mode: part === "tmp" ? 0o700 : 0o755, recursive: true });
  }
}

/** Removes it, whatever the test left there. */
export function removeTestFolder(folder: string): void {
  removeTree(folder);
}
