import { attempt } from "../../base/files.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { type HeldCall, memoryOf } from "../../process/linux/held_call.ts";
import { RemoteMemory } from "../../process/linux/remote_memory.ts";
import { processOf } from "./threads.ts";

const CLONE_THREAD = 0x10000;
/** Where `struct clone_args` has `parent_tid`. */
const ID_FIELD = 24n;

/** The calls that start a thread. The C library blocks signals around them, so holding them brings no EINTR. */
export const THREAD_STARTS: Watchlist = [
  { name: "clone", when: { argument: 0, anyBit: CLONE_THREAD } },
  { name: "clone3" },
];

/** The address at which the kernel will put the id of the thread that a call starts. */
function idAddress(call: HeldCall): bigint | undefined {
  if (call.name === "clone") return call.args[2];

  const memory = memoryOf(call);
  return memory.word(call.args[0]) & BigInt(CLONE_THREAD) ? memory.word(call.args[0] + ID_FIELD) : undefined;
}

/** Which thread started which. The kernel keeps no record of that, so this one is made from the held calls. */
export class ThreadOrigins {
  /** By process, and then by the address of a thread's id: the thread that started it. */
  readonly #starters = new Map<number, Map<bigint, number>>();

  /** Takes note of one of `THREAD_STARTS`. */
  note(call: HeldCall): void {
    const address = idAddress(call);
    if (!address) return;

    const pid = processOf(call.pid);
    this.#starters.set(pid, (this.#starters.get(pid) ?? new Map()).set(address, call.pid));
  }

  /** The thread that the main one started, and that is `id` or led to it. */
  branchOf(pid: number, id: number): number | undefined {
    const memory = new RemoteMemory(pid);
    const starters = new Map<number | undefined, number>();
    for (const [address, starter] of this.#starters.get(pid) ?? []) {
      starters.set(attempt(() => memory.bytes(address, 4).readInt32LE()), starter);
    }

    for (let thread = id, starter; (starter = starters.get(thread)) !== undefined; thread = starter) {
      if (starter === pid) return thread;
      // Ids are reused, which could close a circle.
      starters.delete(thread);
    }
    return undefined;
  }
}
