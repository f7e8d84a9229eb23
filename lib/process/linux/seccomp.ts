import { ERRNO, errno, libc } from "../libc.ts";
import { readProcFile } from "./procfs.ts";
import { RemoteMemory } from "./remote_memory.ts";
import { linux, SYSCALL } from "./syscalls.ts";

/** System calls to hold for a decision, by the kernel's code for an architecture and then by number. */
export type Watchlist = ReadonlyMap<number, readonly number[]>;

/** The kernel's codes for architectures (AUDIT_ARCH_*). */
export const ARCH = { x86_64: 0xc000003e, i386: 0x40000003, aarch64: 0xc00000b7, arm: 0x40000028 } as const;

/** A system call that waits for an answer. */
export interface HeldCall {
  /** The calling thread. */
  pid: number;
  arch: number;
  number: number;
  args: BigUint64Array;
}

const SET_NO_NEW_PRIVS = 38;
const SET_MODE_FILTER = 1n;
const NEW_LISTENER = 8n | 4n; // With SPEC_ALLOW: this is no sandbox, so the speculation mitigations are not owed.
const WAIT_KILLABLE = 32n;
const IOCTL = { receive: 0xc0502100n, send: 0xc0182101n, setFlags: 0x40082104n } as const;
const BPF = { load: 0x20, jumpIfEqual: 0x15, return: 0x06 } as const;
const ACTION = { allow: 0x7fff0000, hold: 0x7fc00000, kill: 0x80000000 } as const;

type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

/** The filter as classic BPF. A program of an unlisted architecture is killed rather than left unwatched. */
export function compileFilter(watchlist: Watchlist): Instruction[] {
  const program: Instruction[] = [[BPF.load, 0, 0, 4]];
  for (const [arch, numbers] of watchlist) {
    program.push([BPF.jumpIfEqual, 0, numbers.length + 3, arch], [BPF.load, 0, 0, 0]);
    numbers.forEach((number, index) => program.push([BPF.jumpIfEqual, numbers.length - index, 0, number]));
    program.push([BPF.return, 0, 0, ACTION.allow], [BPF.return, 0, 0, ACTION.hold]);
  }
  return [...program, [BPF.return, 0, 0, ACTION.kill]];
}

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
  return errno() === 16 ? "another seccomp listener is above this process" : `seccomp failed with errno ${errno()}`;
}

/** Receives and answers held calls. It must run on a thread that the filter is not on. */
export class Listener {
  readonly #request = new BigUint64Array(10);
  readonly #requestWords = new Uint32Array(this.#request.buffer);
  readonly #args = this.#request.subarray(4);
  readonly #response = new BigUint64Array(3);
  readonly #responseWords = new Int32Array(this.#response.buffer);
  readonly #poll: Int32Array<ArrayBuffer>;

  constructor(private readonly descriptor: number) {
    this.#poll = new Int32Array([descriptor, 1]);
    // From Linux 6.6 both sides can stay on one core, which makes the round trip several times quicker.
    linux.ioctlValue(descriptor, IOCTL.setFlags, 1n);
  }

  /** The next held call, or undefined if none came in time. It is valid until the next one. */
  receive(timeoutMs: number): HeldCall | undefined {
    if (linux.poll(this.#poll, 1n, timeoutMs) <= 0) return undefined;
    this.#request.fill(0n);
    if (libc.ioctl(this.descriptor, IOCTL.receive, this.#request) < 0) return undefined;
    const words = this.#requestWords;
    return { pid: words[2], number: words[4], arch: words[5], args: this.#args };
  }

  /** Lets the last call go ahead, or makes it fail with an error number. */
  answer(error?: typeof ERRNO[keyof typeof ERRNO]): void {
    this.#response[0] = this.#request[0];
    this.#responseWords[4] = -(error ?? 0);
    this.#responseWords[5] = error === undefined ? 1 : 0; // SECCOMP_USER_NOTIF_FLAG_CONTINUE
    while (libc.ioctl(this.descriptor, IOCTL.send, this.#response) < 0 && errno() === ERRNO.EINTR);
  }
}
