import { ERRNO, errno, libc } from "../libc.ts";
import { type NumberedCall, numberedCalls } from "./call_table.ts";
import { compileFilter, type Watchlist } from "./filter.ts";
import type { CallAnswer, HeldCall } from "./held_call.ts";
import { readProcFile } from "./procfs.ts";
import { RemoteMemory } from "./remote_memory.ts";
import { linux, SYSCALL } from "./syscalls.ts";

const SET_NO_NEW_PRIVS = 38;
const SET_MODE_FILTER = 1n;
const NEW_LISTENER = 8n | 4n; // With SPEC_ALLOW: this is no sandbox, so the speculation mitigations are not owed.
const WAIT_KILLABLE = 32n;
const IOCTL = { receive: 0xc0502100n, send: 0xc0182101n, setFlags: 0x40082104n } as const;
const GO_AHEAD = 1; // SECCOMP_USER_NOTIF_FLAG_CONTINUE
const EBUSY = 16;

/** Why the guard cannot work here. Asked first, because a filter can never be taken off again. */
function obstacle(): string | undefined {
  if (Deno.build.os !== "linux") return "this is not Linux";
  const [major, minor] = Deno.osRelease().split(".").map(Number);
  if (major < 5 || (major === 5 && minor < 5)) return "it needs Linux 5.5 or later";
  const scope = Number(readProcFile("/proc/sys/kernel/yama/ptrace_scope") ?? 0);
  if (scope === 3 || (scope === 2 && Deno.uid() !== 0)) return `kernel.yama.ptrace_scope is ${scope}`;
  return RemoteMemory.isAvailable() ? undefined : "process_vm_readv is not allowed";
}

/** Puts the filter on this thread and all that it starts. Returns the listener's descriptor, or why there is none. */
export function installFilter(watchlist: Watchlist): number | string {
  const reason = obstacle();
  if (reason) return reason;
  const instructions = compileFilter(watchlist);
  const code = new Uint32Array(instructions.flatMap(([op, yes, no, operand]) => [op | yes << 16 | no << 24, operand]));
  const address = Deno.UnsafePointer.value(Deno.UnsafePointer.of(code));
  const program = new BigUint64Array([BigInt(instructions.length), BigInt(address)]);
  if (linux.prctl(SET_NO_NEW_PRIVS, 1n, 0n, 0n, 0n) < 0) return "no_new_privs cannot be set";
  // Before Linux 5.19 a held call can always be interrupted, and the flag that prevents it is refused.
  for (const flags of [NEW_LISTENER | WAIT_KILLABLE, NEW_LISTENER]) {
    const listener = linux.seccomp(SYSCALL.seccomp, SET_MODE_FILTER, flags, program);
    // Reading `code` here keeps it from being collected while the kernel holds its address.
    if (listener >= 0 && code.length > 0) return listener;
  }
  return errno() === EBUSY ? "another seccomp listener is above this process" : `seccomp failed with errno ${errno()}`;
}

/** Receives and answers held calls. It must run on a thread that the filter is not on. */
export class Listener {
  readonly #request = new BigUint64Array(10);
  readonly #requestWords = new Uint32Array(this.#request.buffer);
  readonly #args = this.#request.subarray(4);
  readonly #response = new BigUint64Array(3);
  readonly #responseWords = new Int32Array(this.#response.buffer);
  /** By architecture, and then by number. */
  readonly #calls = new Map<number, Map<number, NumberedCall>>();
  readonly #poll: Int32Array<ArrayBuffer>;

  constructor(private readonly descriptor: number) {
    this.#poll = new Int32Array([descriptor, 1]);
    for (const [arch, calls] of Map.groupBy(numberedCalls(Deno.build.arch), (call) => call.arch)) {
      this.#calls.set(arch, new Map(calls.map((call) => [call.number, call])));
    }

    // From Linux 6.6 both sides can stay on one core, which makes the round trip several times quicker.
    linux.ioctlValue(descriptor, IOCTL.setFlags, 1n);
  }

  /** The next held call, or undefined if none came in time. It is valid until the next one. */
  receive(timeoutMs: number): HeldCall | undefined {
    if (linux.poll(this.#poll, 1n, timeoutMs) <= 0) return undefined;
    this.#requestWords.fill(0);
    if (libc.ioctl(this.descriptor, IOCTL.receive, this.#request) < 0) return undefined;

    const { 2: pid, 4: number, 5: arch } = this.#requestWords;
    // The filter is built from the same table, so it holds no call that has no name.
    const { name, abi } = this.#calls.get(arch)!.get(number)!;
    return { pid, name, abi, args: this.#args };
  }

  /** Answers the last call. Without an answer it goes ahead. */
  answer(answer: CallAnswer | undefined): void {
    const words = this.#responseWords;
    // The call's id goes over in halves, since reading a bigint allocates.
    words[0] = this.#requestWords[0];
    words[1] = this.#requestWords[1];
    this.#response[1] = answer && "returns" in answer ? BigInt(answer.returns) : 0n;
    words[4] = answer && "error" in answer ? -answer.error : 0;
    words[5] = answer ? 0 : GO_AHEAD;
    while (libc.ioctl(this.descriptor, IOCTL.send, this.#response) < 0 && errno() === ERRNO.EINTR);
  }
}
