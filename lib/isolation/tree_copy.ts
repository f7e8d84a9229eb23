// Copies the folders that a finished job has left, as they are: for the tests that start from them, and as evidence.
import { attempt, entriesOf } from "../base/files.ts";

/** One path of a tree. Folders come before what is in them. */
export interface TreeEntry {
  path: string;
  type: "file" | "folder" | "link";
  mode: number;
  size: number;
  modifiedMs: number;
}

/**
 * Lists some folders below `root`, and makes what its owner could not read readable. Sockets, FIFOs, other file
 * systems and names that are not UTF-8 are left out.
 */
export function* listTree(root: string, names: readonly string[]): Generator<TreeEntry> {
  const { dev } = Deno.lstatSync(root);
  const paths = [...names];

  for (const path of paths) {
    const info = attempt(() => Deno.lstatSync(`${root}/${path}`));
    const type = info?.isFile ? "file" : info?.isDirectory ? "folder" : info?.isSymlink ? "link" : undefined;
    // On an overlay, only folders tell their device truly.
    if (!info || !type || (type === "folder" && info.dev !== dev)) continue;

    const mode = info.mode! & 0o7777;
    const needed = type === "folder" ? 0o500 : 0o400;
    if (type !== "link" && (mode & needed) !== needed) attempt(() => Deno.chmodSync(`${root}/${path}`, mode | needed));
    yield { path, type, mode, size: info.size, modifiedMs: info.mtime?.getTime() ?? 0 };

    if (type !== "folder") continue;
    for (const { name } of attempt(() => entriesOf(`${root}/${path}`)) ?? []) paths.push(`${path}/${name}`);
  }
}

/** Copies listed entries with their modes and times. `amend` may change a copy before those are set. */
export function copyEntries(
  entries: readonly TreeEntry[],
  from: string,
  to: string,
  amend?: (entry: TreeEntry) => void,
): void {
  for (const entry of entries) {
    const [source, copy] = [`${from}/${entry.path}`, `${to}/${entry.path}`];
    if (entry.type === "folder") Deno.mkdirSync(copy, { recursive: true });
    else if (entry.type === "link") Deno.symlinkSync(Deno.readLinkSync(source), copy);
    else Deno.copyFileSync(source, copy);
    amend?.(entry);
  }

  // From the inside out, since a folder may shut out its owner.
  for (const { path, type, mode, modifiedMs } of entries.toReversed()) {
    if (type === "link") continue;
    Deno.utimeSync(`${to}/${path}`, new Date(modifiedMs), new Date(modifiedMs));
    Deno.chmodSync(`${to}/${path}`, mode);
  }
}
