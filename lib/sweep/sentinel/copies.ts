// The calls that have the kernel copy from one file to another, so that the bytes never pass through the caller.
import { attempt } from "../../base/files.ts";
import { asInt, type HeldCall, memoryOf } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import { descriptorInfo, native, withBorrowed, withMemory } from "./caller.ts";

/** One file of a copy. */
interface Side {
  descriptor: number;
  /** Where the caller keeps the offset to use. Zero stands for the descriptor's own. */
  offsetAddress: bigint;
}

/** What a call asks to have copied. */
interface Copy {
  source: Side;
  target: Side;
  count: bigint;
}

/** `splice` is left out. It takes whatever its pipe holds at that moment, so no half of it is the same twice. */
function copyOf({ name, args }: HeldCall): Copy | undefined {
  const side = (descriptor: bigint, offsetAddress: bigint): Side => ({ descriptor: asInt(descriptor), offsetAddress });

  if (name === "sendfile") return { source: side(args[1], args[2]), target: side(args[0], 0n), count: args[3] };
  if (name !== "copy_file_range") return undefined;
  return { source: side(args[0], args[1]), target: side(args[2], args[3]), count: args[4] };
}

function offsetCell(call: HeldCall, { offsetAddress }: Side): BigUint64Array<ArrayBuffer> | null {
  return offsetAddress === 0n ? null : BigUint64Array.of(memoryOf(call).word(offsetAddress));
}

function fileBehind({ pid }: HeldCall, { descriptor }: Side): Deno.FileInfo | undefined {
  const path = readLink(`/proc/${pid}/fd/${descriptor}`);
  return path?.startsWith("/") ? attempt(() => Deno.statSync(path)) : undefined;
}

/** How many bytes a call would copy. Undefined if it is no copy from a plain file. */
export function copyLength(call: HeldCall): number | undefined {
  const copy = copyOf(call);
  if (!copy) return undefined;

  const [source, target] = [fileBehind(call, copy.source), fileBehind(call, copy.target)];
  if (!source?.isFile || !target) return undefined;
  // Between two file systems that call is refused, and the caller writes the bytes itself.
  if (call.name === "copy_file_range" && source.dev !== target.dev) return undefined;

  const offset = offsetCell(call, copy.source)?.[0] ?? descriptorInfo(call.pid, copy.source.descriptor).offset;
  return Math.max(0, Math.min(Number(copy.count), source.size - Number(offset)));
}

/** Makes the caller's copy for it, of fewer bytes, and moves its offsets on as the kernel would. Negative on failure. */
export function copyPart(call: HeldCall, length: number): number {
  const { source, target } = copyOf(call)!;
  const [from, to] = [offsetCell(call, source), offsetCell(call, target)];
  const size = BigInt(length);

  const copied = withBorrowed(call.pid, source.descriptor, (input) => {
    return withBorrowed(call.pid, target.descriptor, (output) => {
      if (call.name === "sendfile") return native.sendfile(output, input, from, size);
      return native.copy_file_range(input, from, output, to, size, 0);
    });
  });

  withMemory(call.pid, (memory) => {
    if (from) native.pwrite(memory, from, 8n, source.offsetAddress);
    if (to) native.pwrite(memory, to, 8n, target.offsetAddress);
  });
  return copied;
}
