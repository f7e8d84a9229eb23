import type { HeldCall } from "../../process/linux/held_call.ts";
import type { FaultChannel } from "../channel.ts";
import { contentOfFile } from "../lane/watched_state.ts";
import type { CallKind } from "../points.ts";
import type { FileCall } from "./file_calls.ts";

/** Hashing a file at each of very many syncs would cost far more than the run. */
const MOST_SAVES_OF_A_FILE = 32;

/** Notes what a clean run does. */
export class Tracer {
  readonly #kinds = new Map<string, number>();
  readonly #saves = new Map<string, number>();

  constructor(private readonly channel: FaultChannel, private readonly folder: string) {}

  noteCall(kind: CallKind): void {
    const key = JSON.stringify(kind);
    if (!this.#kinds.has(key)) {
      this.#kinds.set(key, this.#kinds.size);
      this.channel.note({ kind });
    }
    this.channel.noteCall(this.#kinds.get(key)!);
  }

  /** What a file holds when the tool syncs it, or replaces it as a whole, is a state that the tool meant to save. */
  noteSave(call: HeldCall, { operation, subject, path, existing, empties }: FileCall): void {
    const isReplaced = empties || operation === "rename" || (operation === "truncate" && call.args[1] === 0n);
    if (!(isReplaced || operation === "sync") || !existing?.isFile || existing.size === 0) return;

    const earlier = this.#saves.get(subject) ?? 0;
    if (earlier === MOST_SAVES_OF_A_FILE) return;
    this.#saves.set(subject, earlier + 1);

    const content = contentOfFile(path, this.folder);
    if (content !== undefined) this.channel.note({ save: [subject, content, existing.size] });
  }
}
