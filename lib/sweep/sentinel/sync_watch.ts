// Follows which data has reached the disk, by the rules of ext4 with its default options.
import { Buffer } from "node:buffer";
import { attempt } from "../../base/files.ts";
import { FileContent } from "../../process/capture.ts";
import { CALLS } from "../../process/linux/call_table.ts";
import { asInt, type HeldCall } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import type { SyncEvent } from "../channel.ts";
import type { SeenCall } from "../faults/definition.ts";
import { processOf } from "./caller.ts";
import { type FileCall, realPathAt } from "./file_calls.ts";
import { extentOf } from "./writes.ts";

/** A file that was emptied and is being written anew. ext4 flushes it when it is closed. */
interface RewrittenFile {
  /** The link under /proc of the descriptor that last wrote to it. */
  descriptor?: string;
  path?: string;
}

/** A close is not held, so it shows only later: the descriptor is gone, or leads elsewhere. */
function isClosed({ descriptor, path }: RewrittenFile): boolean {
  return descriptor !== undefined && readLink(descriptor) !== path;
}

/**
 * Notes the writes that a power cut would undo, and the syncs that make them safe. Besides an explicit sync, ext4
 * flushes a file that is renamed over another, and one that was emptied and rewritten once it is closed.
 */
export class SyncWatch {
  readonly #rewrites = new Map<number, RewrittenFile>();
  /** For each file that has unsynced data, how much of it is on the disk. */
  readonly #safeSizes = new Map<number, number>();

  constructor(private readonly note: (event: SyncEvent) => void) {}

  see({ call, files }: SeenCall): void {
    if (call.name === "sync" || call.name === "syncfs") {
      this.#safeSizes.clear();
      this.note({ type: "synced" });
    }
    for (const file of files) if (file.existing?.isFile) this.#seeFile(call, file, file.existing);
  }

  /** The power fails now. Files that are still open will never be closed. */
  stop(): void {
    for (const [file, rewrite] of this.#rewrites) {
      if (!isClosed(rewrite)) this.note({ type: "left open", file });
    }
  }

  #markSynced(file: number): void {
    this.#safeSizes.delete(file);
    this.note({ type: "synced", file });
  }

  #endRewrite(file: number): void {
    this.#rewrites.delete(file);
    this.#safeSizes.delete(file);
    this.note({ type: "closed", file });
  }

  #seeFile(call: HeldCall, { operation, path, empties }: FileCall, { ino, size, nlink }: Deno.FileInfo): void {
    const file = ino!;
    const rewrite = this.#rewrites.get(file);
    if (operation === "create" && rewrite && isClosed(rewrite)) this.#endRewrite(file);

    if (empties || operation === "truncate") this.#seeTruncation(file, empties ? 0 : Number(call.args[1]));
    if (operation === "write") this.#seeWrite(call, path, file, size);
    if (operation === "sync") this.#markSynced(file);

    if (operation === "rename") {
      const source = realPathAt(call, CALLS[call.name].source!, false);
      const moved = source === undefined ? undefined : attempt(() => Deno.lstatSync(source).ino);
      if (moved) this.#markSynced(moved);
    }
    // The file is gone, and a new one may get its number.
    if ((operation === "rename" || operation === "delete") && nlink === 1) this.#endRewrite(file);
  }

  #seeTruncation(file: number, size: number): void {
    if (size === 0) this.#rewrites.set(file, {});
    if (this.#safeSizes.has(file)) this.#safeSizes.set(file, Math.min(size, this.#safeSizes.get(file)!));
    this.note({ type: "truncated", file, size });
  }

  #seeWrite(call: HeldCall, path: string, file: number, oldSize: number): void {
    const { start, end, isSynced } = extentOf(call, oldSize);
    if (isSynced) return this.#markSynced(file);

    if (this.#rewrites.has(file)) {
      const descriptor = `/proc/${processOf(call.pid)}/fd/${asInt(call.args[CALLS[call.name].descriptor!])}`;
      this.#rewrites.set(file, { descriptor, path });
    }

    const safeSize = this.#safeSizes.get(file);
    this.#safeSizes.set(file, safeSize ?? oldSize);
    const length = Math.min(end, safeSize ?? oldSize) - start;
    if (length > 0) {
      using content = new FileContent(path);
      const base64 = Buffer.from(content.slice(start, length)).toString("base64");
      this.note({ type: "written", file, oldSize, overwritten: { offset: start, base64 } });
    } else if (safeSize === undefined) {
      this.note({ type: "written", file, oldSize });
    }
  }
}
