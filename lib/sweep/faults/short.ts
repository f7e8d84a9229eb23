import { attempt } from "../../base/files.ts";
import { libc } from "../../process/libc.ts";
import { asInt, type CallAnswer, type HeldCall } from "../../process/linux/held_call.ts";
import type { CallPoint } from "../points.ts";
import { native, withBorrowed, withMemory } from "../sentinel/caller.ts";
import { copyPart } from "../sentinel/copies.ts";
import { bytesToWrite, namedOffset, type Piece, piecesOf } from "../sentinel/writes.ts";
import type { DueCall, FaultDefinition } from "./definition.ts";
import { fillingTheDisk } from "./full.ts";
import { describeCall } from "./wording.ts";

function firstBytes(thread: number, pieces: readonly Piece[], length: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  let done = 0;

  withMemory(thread, (memory) => {
    for (const piece of pieces) {
      const part = bytes.subarray(done, done + piece.length);
      if (part.length > 0) native.pread(memory, part, BigInt(part.length), piece.address);
      done += part.length;
    }
  });
  return bytes;
}

function writePart(call: HeldCall, pieces: readonly Piece[], length: number): number {
  const bytes = firstBytes(call.pid, pieces, length);
  const size = BigInt(length);
  const offset = namedOffset(call);
  return withBorrowed(
    call.pid,
    asInt(call.args[0]),
    (file) => offset === undefined ? libc.write(file, bytes, size) : native.pwrite(file, bytes, size, BigInt(offset)),
  );
}

/** A held call's arguments cannot be changed. So this writes the half itself, through the caller's descriptor. */
function writeHalf({ call, noteHit }: DueCall): CallAnswer | undefined {
  const length = attempt(() => bytesToWrite(call)) ?? 0;
  if (length < 2) return undefined;

  const half = Math.floor(length / 2);
  const pieces = piecesOf(call);
  const written = pieces ? writePart(call, pieces, half) : copyPart(call, half);
  if (written < 0) return undefined;

  noteHit(`${written} of ${length} bytes`);
  return { returns: written };
}

/** The disk fills up in the middle of a write, which then returns a count and no error. */
export const shortFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => places.filter(({ canBeCut }) => canBeCut).map((place) => ({ fault: "short", place })),
  prepare: () => fillingTheDisk(writeHalf),
  describe: ({ place }, hit) => `when ${describeCall(place, hit)} took ${hit?.injected ?? "half"} and filled the disk`,
  errorOf: () => "ENOSPC",
};
