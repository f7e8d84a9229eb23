// Keeps what a test's files are like, for a comparison of targets.
import { dirname } from "node:path";
import { attempt } from "../../base/files.ts";
import { spellBytes } from "../../base/spelling.ts";
import { type EntryState, readFolderState } from "../../isolation/folder_state.ts";
import type { ObservedFile, ObservedFiles } from "../../model/job.ts";
import type { StepContext } from "../context.ts";

/** Larger files, and those past the budget of a test, are known by their hash alone. */
const MOST_BYTES_EACH = 1024 * 1024;
const MOST_BYTES_IN_ALL = 32 * 1024 * 1024;

/** The folders of a test that count, and how their paths begin in a report. */
const FOLDERS = { scratch: "", home: "~/", input: "<input>/" };

/** One entry, and where it really is. */
type LocatedEntry = EntryState & { path: string };

/** Follows the files of one test. */
class FileWatch {
  #last = new Map<string, LocatedEntry>();
  #bytesLeft = MOST_BYTES_IN_ALL;

  constructor(private readonly test: StepContext) {}

  /** What has changed since the last call. The first call gives all that there is. */
  changes(): ObservedFiles {
    const [before, after] = [this.#last, this.#read()];
    this.#last = after;

    const changes: ObservedFiles = [...before.keys()].filter((name) => !after.has(name)).map((name) => [name, null]);
    for (const [name, entry] of after) {
      const old = before.get(name);
      if (old?.content !== entry.content || old.mode !== entry.mode) changes.push([name, this.#describe(entry)]);
    }
    return changes;
  }

  #read(): Map<string, LocatedEntry> {
    const testFolder = dirname(this.test.scratch);
    const entries = new Map<string, LocatedEntry>();
    for (const [folder, prefix] of Object.entries(FOLDERS)) {
      const state = readFolderState(`${testFolder}/${folder}`, testFolder);
      for (const path of [...state.keys()].sort()) {
        let name = prefix + this.test.mask(path);
        // Masking can make two names one, and neither file may be lost.
        for (let copy = 2; entries.has(name); copy++) name = `${prefix}${this.test.mask(path)} (${copy})`;
        entries.set(name, { ...state.get(path)!, path: `${testFolder}/${folder}/${path}` });
      }
    }
    return entries;
  }

  #describe({ type, mode, size, content, path }: LocatedEntry): ObservedFile {
    const digest = type === "file" ? content.slice("file:".length) : "";
    if (type === "link") {
      return {
        type,
        mode,
        size,
        digest,
        text: this.test.mask(attempt(() => Deno.readLinkSync(path)) ?? ""),
      };
    }

    const fits = type === "file" && size <= Math.min(MOST_BYTES_EACH, this.#bytesLeft);
    const bytes = fits ? attempt(() => Deno.readFileSync(path)) : undefined;
    this.#bytesLeft -= bytes?.length ?? 0;
    return { type, mode, size, digest, text: bytes && this.test.mask(spellBytes(bytes)) };
  }
}

const watches = new WeakMap<StepContext, FileWatch>();

/** How the files of a test have changed since the last look. */
export function observeFiles(test: StepContext): ObservedFiles {
  if (!watches.has(test)) watches.set(test, new FileWatch(test));
  return watches.get(test)!.changes();
}
