// Which bytes a held write carries, and where in the file they go.
import { CALLS } from "../../process/linux/call_table.ts";
import { asInt, type HeldCall, memoryOf } from "../../process/linux/held_call.ts";
import { descriptorInfo } from "./caller.ts";
import { copyLength } from "./copies.ts";

const APPENDING = 0o2000;
const SYNCING = 0o10000; // O_DSYNC, which is part of O_SYNC
const MOST_PIECES = 1024;

/** A stretch of the caller's memory. */
export interface Piece {
  address: bigint;
  length: number;
}

/** The memory that a call writes out; undefined for one that copies from another descriptor. */
export function piecesOf(call: HeldCall): Piece[] | undefined {
  const [, address, count] = call.args;
  if (call.name === "write" || call.name === "pwrite64") return [{ address, length: Number(count) }];
  if (!call.name.includes("writev")) return undefined;

  const memory = memoryOf(call);
  return Array.from({ length: Math.min(Number(count), MOST_PIECES) }, (_, index) => {
    const entry = address + BigInt(16 * index);
    return { address: memory.word(entry), length: Number(memory.word(entry + 8n)) };
  });
}

function lengthOf(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

/** How many bytes a call would write, if that can be told before it is made. */
export function bytesToWrite(call: HeldCall): number | undefined {
  const pieces = piecesOf(call);
  return pieces ? lengthOf(pieces) : copyLength(call);
}

/** The offset that a call names. Without one it writes at its descriptor's own. */
export function namedOffset({ name, args }: HeldCall): number | undefined {
  const offset = Number(BigInt.asIntN(64, args[3]));
  return name.startsWith("pwrite") && offset >= 0 ? offset : undefined;
}

/** Where a write lands in a file of some size. A copy's length is unknown, and counts as endless. */
export function extentOf(call: HeldCall, fileSize: number): { start: number; end: number; isSynced: boolean } {
  const { offset, flags } = descriptorInfo(call.pid, asInt(call.args[CALLS[call.name].descriptor!]));
  const start = flags & APPENDING ? fileSize : namedOffset(call) ?? offset;
  const pieces = piecesOf(call);
  return { start, end: pieces ? start + lengthOf(pieces) : Infinity, isSynced: (flags & SYNCING) !== 0 };
}
