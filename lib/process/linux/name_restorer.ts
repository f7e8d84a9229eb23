// The sentinel's half of `../child.ts`.
import { attempt } from "../../base/files.ts";
import { symbolsOf } from "../symbols.ts";
import { type HeldCall, memoryOf } from "./held_call.ts";
import { linux } from "./syscalls.ts";

const SYMBOLS = {
  process_vm_writev: { parameters: ["i32", "buffer", "usize", "buffer", "usize", "usize"], result: "i32" },
} as const;

/** Gives a held exec the name that is in the slot, if it is the one by which the lane is starting a command. */
export function nameRestorer(slot: Uint8Array): (call: HeldCall) => void {
  const calls = symbolsOf(SYMBOLS);
  const name = new Uint8Array(slot.length);
  const nameAddress = BigInt(Deno.UnsafePointer.value(Deno.UnsafePointer.of(name)));

  const restore = (call: HeldCall): void => {
    name.set(slot);
    const length = name.indexOf(0);
    const text = new TextDecoder().decode(name.subarray(0, length));
    const memory = memoryOf(call);
    const [pathAt, firstArgumentAt] = [call.args[0], memory.word(call.args[1])];
    const path = memory.string(pathAt);

    // The name is written over the path, so it has to fit.
    const fits = length <= new TextEncoder().encode(path).length;
    const isThatProgram = path.endsWith(`/${text.split("/").at(-1)}`) && memory.string(firstArgumentAt) === path;
    if (!fits || !isThatProgram || pathAt === firstArgumentAt) return;

    // A script learns its name from the path, and any other program from its first argument.
    const size = BigInt(length + 1);
    for (const address of text.includes("/") ? [firstArgumentAt, pathAt] : [firstArgumentAt]) {
      const [from, to] = [BigUint64Array.of(nameAddress, size), BigUint64Array.of(address, size)];
      calls.process_vm_writev(call.pid, from, 1n, to, 1n, 0n);
    }
  };

  return (call) => {
    // Only a child of the lane that has not yet reached its first exec is in the lane's process group.
    if (slot[0] !== 0 && call.name === "execve" && linux.getpgid(call.pid) === Deno.pid) attempt(() => restore(call));
  };
}
