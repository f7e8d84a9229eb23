// What is in a folder, and what has changed in it.
import { Buffer } from "node:buffer";
import { attempt, entriesOf } from "../base/files.ts";
import { FileContent } from "../process/capture.ts";

const WINDOW_BYTES = 4 * 1024 * 1024;

/** What is at one path. */
export interface EntryState {
  type: "file" | "folder" | "link" | "special";
  /** The type, with a file's hash or a link's target. */
  content: string;
  size: number;
  mode: number;
}

/** Everything below a folder, hidden files included, by relative path. */
export type FolderState = Map<string, EntryState>;

/** The paths that differ between two states, each list sorted. A change of content, type or mode is `modified`. */
export type FolderChanges = Record<"created" | "modified" | "deleted", string[]>;

/** A hash of a file, or of its first `length` bytes, in which mentions of `blanked` do not count. */
export function digestOf(path: string, blanked: string | undefined, length: number = Infinity): string {
  using content = new FileContent(path);
  const end = Math.min(content.size, length);
  // Importing it would slow down the start of every lane.
  // deno-lint-ignore no-process-global
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  for (let start = 0; start < end; start += WINDOW_BYTES) {
    const window = content.slice(start, Math.min(WINDOW_BYTES, end - start));
    const bytes = Buffer.from(window.buffer, window.byteOffset, window.length);
    for (let at = blanked ? bytes.indexOf(blanked) : -1; at >= 0; at = bytes.indexOf(blanked!, at + 1)) {
      bytes.fill(0, at, at + Buffer.byteLength(blanked!));
    }
    hash.update(bytes);
  }
  return hash.digest("base64");
}

/** Reads a path of our own whose mode forbids it, as root could, and puts the mode back. */
function despiteMode<T>(path: string, mode: number, read: () => T): T | undefined {
  return attempt(read) ?? attempt(() => {
    Deno.chmodSync(path, mode | 0o500);
    try {
      return read();
    } finally {
      Deno.chmodSync(path, mode);
    }
  });
}

function stateOf(path: string, blanked: string | undefined): EntryState {
  const { isFile, isDirectory, isSymlink, size, ...info } = Deno.lstatSync(path);
  const mode = (info.mode ?? 0) & 0o7777;
  const type = isFile ? "file" : isDirectory ? "folder" : isSymlink ? "link" : "special";

  let detail = "";
  if (isFile) detail = despiteMode(path, mode, () => digestOf(path, blanked)) ?? `unreadable, ${size} bytes`;
  if (isSymlink) detail = Deno.readLinkSync(path).replace(blanked ?? "", "");
  return { type, content: `${type}:${detail}`, size: isFile ? size : 0, mode };
}

/**
 * Reads a folder, following no link. Mentions of `blanked` in files and links do not count: give it the test's own
 * folder to compare two runs, since that has another path each time.
 */
export function readFolderState(folder: string, blanked?: string): FolderState {
  const state: FolderState = new Map();

  const visit = (prefix: string, mode: number): void => {
    const path = `${folder}/${prefix}`;
    despiteMode(path, mode, () => {
      const entries = entriesOf(path);
      // Throws for a folder that may be listed, but not entered.
      Deno.lstatSync(`${path}.`);

      for (const { name } of entries) {
        // A name that is not UTF-8 cannot be opened from here, but that it is there still counts.
        const entry: EntryState = attempt(() => stateOf(path + name, blanked)) ??
          { type: "special", content: "unknown", size: 0, mode: 0 };
        state.set(prefix + name, entry);
        if (entry.type === "folder") visit(`${prefix}${name}/`, entry.mode);
      }
      return true;
    });
  };

  visit("", (attempt(() => Deno.statSync(folder).mode) ?? 0o755) & 0o7777);
  return state;
}

/** Likewise, with the folder itself as `.`, so that its own mode counts too. */
export function readWholeFolder(folder: string): FolderState {
  const own = attempt(() => stateOf(folder, undefined));
  return own ? readFolderState(folder).set(".", own) : new Map();
}

/** What was created, modified and deleted between two states. */
export function folderChanges(before: FolderState, after: FolderState): FolderChanges {
  const changes: FolderChanges = { created: [], modified: [], deleted: [] };
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [was, is] = [before.get(path), after.get(path)];
    if (!was) changes.created.push(path);
    else if (!is) changes.deleted.push(path);
    else if (was.content !== is.content || was.mode !== is.mode) changes.modified.push(path);
  }
  return changes;
}
