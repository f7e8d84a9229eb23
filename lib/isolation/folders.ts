import { removeTree } from "../base/files.ts";
import { makeFolderUnheld, removeTreeUnheld } from "../fence/unheld.ts";

const PART_MODES: Readonly<Record<string, number>> = { scratch: 0o755, home: 0o755, tmp: 0o700 };

function makeFolder(path: string, mode: number): void {
  if (!makeFolderUnheld(path, mode)) Deno.mkdirSync(path, { mode, recursive: true });
}

/** Makes a test's scratch, home and temporary folders. Those that exist are left as they are. */
export function createTestFolders(folder: string): void {
  makeFolder(folder, 0o700);
  for (const [part, mode] of Object.entries(PART_MODES)) makeFolder(`${folder}/${part}`, mode);
}

/** Removes them, with all that is in them. */
export function removeTestFolders(folder: string): void {
  if (!removeTreeUnheld(folder, Object.keys(PART_MODES))) removeTree(folder);
}
