// Takes from the files what a power cut would. Names and truncations survive, as after a commit of ext4's journal.
import { Buffer } from "node:buffer";
import { attempt, writeAll } from "../../base/files.ts";
import { pathOf } from "../areas.ts";
import type { SyncEvent } from "../channel.ts";
import { readWatchedState } from "./watched_state.ts";

/** What the disk holds of a file that has unsynced data. */
interface OnDisk {
  size: number;
  /** The old bytes of what was overwritten, oldest first. */
  overwritten: { offset: number; base64: string }[];
}

/** The files that have unsynced data when the power fails, by inode number. */
export function unsyncedFiles(events: readonly SyncEvent[]): Map<number, OnDisk> {
  const unsynced = new Map<number, OnDisk>();
  // Emptied files are flushed when they are closed, and the end of a process closes them too.
  const flushedOnClose = new Set<number>();

  for (const event of events) {
    if (event.file === undefined) {
      unsynced.clear();
      continue;
    }

    const { file } = event;
    if (event.type === "written") {
      if (!unsynced.has(file)) unsynced.set(file, { size: event.oldSize, overwritten: [] });
      if (event.overwritten) unsynced.get(file)!.overwritten.push(event.overwritten);
    }
    if (event.type === "truncated") {
      const onDisk = unsynced.get(file);
      if (onDisk) onDisk.size = Math.min(onDisk.size, event.size);
      if (event.size === 0) flushedOnClose.add(file);
    }
    if (event.type === "synced" || event.type === "closed") unsynced.delete(file);
    if (event.type === "left open" || event.type === "closed") flushedOnClose.delete(file);
  }

  for (const file of flushedOnClose) unsynced.delete(file);
  return unsynced;
}

function rollBack(path: string, mode: number, { size, overwritten }: OnDisk): void {
  Deno.chmodSync(path, 0o600);
  using file = Deno.openSync(path, { write: true });

  for (const { offset, base64 } of overwritten.toReversed()) {
    file.seekSync(offset, Deno.SeekMode.Start);
    writeAll(file, Buffer.from(base64, "base64"));
  }
  file.truncateSync(size);
  Deno.chmodSync(path, mode & 0o7777);
}

/** Undoes every write that was never synced, under whatever name its file has now. */
export function loseUnsynced(events: readonly SyncEvent[], runFolder: string): void {
  const unsynced = unsyncedFiles(events);
  if (unsynced.size === 0) return;

  for (const name of readWatchedState(runFolder).keys()) {
    const path = pathOf(name, runFolder);
    const info = attempt(() => Deno.lstatSync(path));
    const onDisk = info?.isFile && unsynced.get(info.ino!);
    if (onDisk) rollBack(path, info.mode!, onDisk);
  }
}
