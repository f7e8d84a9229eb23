import { attempt } from "../../base/files.ts";
import { digestOf, type FolderState, readFolderState } from "../../isolation/folder_state.ts";
import { type Area, areaOf, AREAS, nameIn, pathOf } from "../areas.ts";
import type { Change } from "../swept_run.ts";

/** What a file, or its start, has for `content` in a folder's state. */
export function contentOfFile(path: string, runFolder: string, length?: number): string | undefined {
  return attempt(() => `file:${digestOf(path, runFolder, length)}`);
}

/** What is in scratch, HOME and TMPDIR now, by name. */
export function readWatchedState(runFolder: string): FolderState {
  const state: FolderState = new Map();
  for (const [area, part] of Object.entries(AREAS) as [Area, string][]) {
    for (const [path, entry] of readFolderState(`${runFolder}/${part}`, runFolder)) {
      state.set(nameIn(area, path), entry);
    }
  }
  return state;
}

function isAppendedTo(name: string, { before, after }: Change, runFolder: string): boolean {
  if (!before || !after || after.size <= before.size) return false;
  return contentOfFile(pathOf(name, runFolder), runFolder, before.size) === before.content;
}

/** How the watched folders differ now from an earlier state, in content or in mode. */
export function changesSince(before: FolderState, runFolder: string): [string, Change][] {
  const after = readWatchedState(runFolder);
  const changes = [...new Set([...before.keys(), ...after.keys()])].sort()
    .map((name): [string, Change] => [name, { before: before.get(name), after: after.get(name) }])
    .filter(([, { before, after }]) => before?.content !== after?.content || before?.mode !== after?.mode);

  // Nobody looks for lost data in the temporary folder.
  const isLasting = ([name]: [string, unknown]): boolean => areaOf(name) !== "$TMPDIR";
  const present = new Set([...after].filter(isLasting).map(([, { content }]) => content));
  const copies = new Map(changes.filter(isLasting).map(([name, { after }]) => [after?.content, name]));

  for (const [name, change] of changes) {
    if (!change.before?.size) continue;
    if (!change.after && !present.has(change.before.content)) change.isGone = true;
    change.keptIn = isAppendedTo(name, change, runFolder) ? name : copies.get(change.before.content);
  }
  return changes;
}
