import { attempt } from "../../base/files.ts";
import { sleepSync } from "../../base/time.ts";
import { listNumbers, readProcFile } from "../../process/linux/procfs.ts";
import { RemoteMemory } from "../../process/linux/remote_memory.ts";
import { posix } from "../posix.ts";

const GET_ROBUST_LIST = Deno.build.arch === "aarch64" ? 100n : 274n;
/** How much of a stack is read, from its oldest frame on. */
const STACK_BYTES = 96n * 1024n;

/** The process that a thread belongs to. */
export function processOf(thread: number): number {
  return Number(readProcFile(`/proc/${thread}/status`)?.match(/^Tgid:\s*(\d+)/m)?.[1] ?? thread);
}

/** The threads of a process. */
function threadsOf(pid: number): number[] {
  return listNumbers(`/proc/${pid}/task`);
}

/** The thread of `parent` that started a child. */
export function threadThatStarted(child: number, parent: number): number | undefined {
  return threadsOf(parent).find((id) => {
    return readProcFile(`/proc/${parent}/task/${id}/children`)?.split(" ").includes(String(child));
  });
}

/** The kernel shows it only for a thread that is asleep. */
function stackPointer(pid: number, id: number): bigint | undefined {
  const shown = readProcFile(`/proc/${pid}/task/${id}/syscall`)?.match(/(0x\w+) 0x\w+\s*$/)?.[1];
  return shown === undefined ? undefined : BigInt(shown);
}

/** Gives a thread a moment to fall asleep. One whose call is held, or that has just forked, is about to. */
export function awaitSleep(pid: number, id: number): void {
  for (let tries = 0; tries < 50 && stackPointer(pid, id) === undefined; tries++) sleepSync(0.001);
}

/** The words on the stack of a thread other than the main one; none if they cannot be read. */
export function stackOf(pid: number, id: number): BigUint64Array {
  // The C library keeps a thread's record just above its stack, and tells the kernel of a list in that record.
  const found = new BigUint64Array(1);
  const hasList = posix.getRobustList(GET_ROBUST_LIST, BigInt(id), found, new BigUint64Array(1)) === 0;
  if (id === pid || !hasList || found[0] === 0n) return new BigUint64Array();
  const top = found[0];

  // What lies below the stack pointer is left over from earlier work.
  const pointer = stackPointer(pid, id) ?? 0n;
  const bottom = pointer > top - STACK_BYTES && pointer < top ? pointer : top - STACK_BYTES;

  const bytes = attempt(() => new RemoteMemory(pid).bytes(bottom, Number(top - bottom))) ?? new Uint8Array();
  return new BigUint64Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / 8));
}
