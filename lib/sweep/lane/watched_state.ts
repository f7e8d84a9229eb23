import { attempt } from "../../base/files.ts";
import { digestOf, type EntryState, readFolderState } from "../../isolation/folder_state.ts";
import { type Area, areaOf, AREAS, nameIn, pathOf } from "../areas.ts";
import type { PathChange } from "../swept_run.ts";
import { unpaddedLength } from "./padding.ts";

/** What is in the watched folders, by name. A file that ends in padding also has what comes before that. */
export type WatchedState = Map<string, EntryState & { unpadded?: { content?: string; size: number } }>;

/** What a file, or its start, has for `content` in a folder's state. */
export function contentOfFile(path: string, runFolder: string, length?: number): string | undefined {
  return attempt(() => `file:${digestOf(path, runFolder, length)}`);
}

/** What is in scratch, HOME and TMPDIR now, by name. */
export function readWatchedState(runFolder: string): WatchedState {
  const state: WatchedState = new Map();
  for (const [area, part] of Object.entries(AREAS) as [Area, string][]) {
    for (const [path, entry] of readFolderState(`${runFolder}/${part}`, runFolder)) {
      state.set(nameIn(area, path), entry);
    }
  }
  return state;
}

/** Likewise, with all that is needed to tell later what a run changed. */
export function readStateBefore(runFolder: string): WatchedState {
  const state = readWatchedState(runFolder);
  for (const [name, entry] of state) {
    const path = pathOf(name, runFolder);
    const size = unpaddedLength(path, entry.size);
    if (size !== undefined) entry.unpadded = { content: contentOfFile(path, runFolder, size), size };
  }
  return state;
}

function isAppendedTo(name: string, before: WatchedState, { after }: PathChange, runFolder: string): boolean {
  const old = before.get(name)!;
  const { content, size } = old.unpadded ?? old;
  if (!after || after.content === old.content || after.size <= size || after.size < old.size) return false;
  return content !== undefined && contentOfFile(pathOf(name, runFolder), runFolder, size) === content;
}

/** How the watched folders differ now from an earlier state, in content or in mode. */
export function changesSince(before: WatchedState, runFolder: string): [string, PathChange][] {
  const after = readWatchedState(runFolder);
  const changes = [...new Set([...before.keys(), ...after.keys()])].sort()
    .map((name): [string, PathChange] => [name, { before: before.get(name), after: after.get(name) }])
    .filter(([, { before, after }]) => before?.content !== after?.content || before?.mode !== after?.mode);

  // Nobody looks for lost data in the temporary folder.
  const isLasting = ([name]: [string, unknown]): boolean => areaOf(name) !== "$TMPDIR";
  const present = new Set([...after].filter(isLasting).map(([, { content }]) => content));
  const copies = new Map(changes.filter(isLasting).map(([name, { after }]) => [after?.content, name]));

  for (const [name, change] of changes) {
    if (!change.before?.size) continue;
    change.keptIn = isAppendedTo(name, before, change, runFolder) ? name : copies.get(change.before.content);
    if (change.keptIn === undefined && !present.has(change.before.content)) change.isGone = true;
  }
  return changes;
}
