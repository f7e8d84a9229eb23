import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { attempt, entriesOf } from "../../base/files.ts";
import { FileContent } from "../../process/capture.ts";
import type { Change, PathState } from "../swept_run.ts";

const WINDOW_BYTES = 4 * 1024 * 1024;

/** A hash of a file. The run's own folder has another path each time, so mentions of it are blanked first. */
function digestOf(path: string, runFolder: string): string {
  using content = new FileContent(path);
  const hash = createHash("sha256");
  for (let start = 0; start < content.size; start += WINDOW_BYTES) {
    const window = content.slice(start, WINDOW_BYTES);
    const bytes = Buffer.from(window.buffer, window.byteOffset, window.length);
    for (let at = bytes.indexOf(runFolder); at >= 0; at = bytes.indexOf(runFolder, at + 1)) {
      bytes.fill(0, at, at + Buffer.byteLength(runFolder));
    }
    hash.update(bytes);
  }
  return hash.digest("base64");
}

function stateOf(path: string, runFolder: string): PathState {
  const { isFile, isDirectory, isSymlink, size, mode } = Deno.lstatSync(path);
  const type = isFile ? "file" : isDirectory ? "folder" : isSymlink ? "link" : "special";
  const detail = isFile
    ? attempt(() => digestOf(path, runFolder)) ?? `unreadable, ${size} bytes`
    : isSymlink
    ? Deno.readLinkSync(path).replace(runFolder, "")
    : "";
  return { type, content: `${type}:${detail}`, size: isFile ? size : 0, mode: (mode ?? 0) & 0o7777 };
}

/** Everything in scratch. `runFolder` is the test's folder, above it. */
export function readFolderState(scratch: string, runFolder: string): Map<string, PathState> {
  const state = new Map<string, PathState>();
  const visit = (prefix: string): void => {
    for (const { name, isDirectory } of attempt(() => entriesOf(`${scratch}/${prefix}`)) ?? []) {
      // A name that is not UTF-8 cannot be opened from here, but that it is there still counts.
      const unknown: PathState = { type: "special", content: "unknown", size: 0, mode: 0 };
      state.set(prefix + name, attempt(() => stateOf(`${scratch}/${prefix}${name}`, runFolder)) ?? unknown);
      if (isDirectory) visit(`${prefix}${name}/`);
    }
  };
  visit("");
  return state;
}

/** The differences between two states, in content or in mode. */
export function changesBetween(before: Map<string, PathState>, after: Map<string, PathState>): [string, Change][] {
  const kept = new Set([...after.values()].map(({ content }) => content));
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((path) => {
    const change: Change = { before: before.get(path), after: after.get(path) };
    if (change.before?.size && !change.after && !kept.has(change.before.content)) change.isGone = true;
    const isSame = change.before?.content === change.after?.content && change.before?.mode === change.after?.mode;
    return isSame ? [] : [[path, change] as [string, Change]];
  });
}
