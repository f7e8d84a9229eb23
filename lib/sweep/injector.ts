// Runs in the sentinel thread, while the calling process waits.
import { basename } from "node:path";
import { attempt } from "../base/files.ts";
import { signal } from "../process/family.ts";
import { isExecutable } from "../process/find_program.ts";
import { ERRNO } from "../process/libc.ts";
import { type ExecCall, readExecCall } from "../process/linux/exec_call.ts";
import type { CallAnswer, CallDecider, HeldCall } from "../process/linux/held_call.ts";
import { isDying, processInfo } from "../process/linux/procfs.ts";
import { linux } from "../process/linux/syscalls.ts";
import { Board, type Orders } from "./board.ts";
import { readDiskCall } from "./disk_calls.ts";
import { type Operation, VARYING } from "./points.ts";

/** Counts, and at the right call breaks, one run of a command. */
class Round {
  readonly #steady: ReadonlySet<string>;
  readonly #tallies = new Map<string, () => void>();
  #topPid?: number;
  #seen = 0;
  /** The process that must not find a program, in any folder of its PATH. */
  #denied?: { pid: number; program: string };

  constructor(readonly number: number, private readonly board: Board, private readonly orders: Orders) {
    this.#steady = new Set(orders.steadySubjects);
  }

  decide(call: HeldCall): CallAnswer | undefined {
    const group = linux.getpgid(call.pid);
    if (group === Deno.pid || this.orders.otherGroups.includes(group)) return undefined;
    const exec = readExecCall(call);
    if (exec) return this.#decideExec(exec);
    // A bad pointer, or a process that hides its memory: the call goes ahead as it is.
    const disk = attempt(() => readDiskCall(call, this.orders.scratch));
    return disk && this.#reach(call.pid, disk.operation, disk.subject, disk.error)
      ? { error: ERRNO[disk.error] }
      : undefined;
  }

  #decideExec({ pid, path }: ExecCall): CallAnswer | undefined {
    if (this.#topPid === undefined) {
      if (processInfo(pid)?.parent === Deno.pid) this.#topPid = pid;
      return undefined;
    }
    const program = basename(path);
    if (this.#denied?.pid === pid && this.#denied.program === program) return { error: ERRNO.ENOENT };
    if (!isExecutable(path) || !this.#reach(pid, "spawn", program, "ENOENT")) return undefined;
    this.#denied = { pid, program };
    return { error: ERRNO.ENOENT };
  }

  /** Notes that the command has come to a call, and tells whether that must fail. */
  #reach(caller: number, operation: Operation, subject: string, error: string): boolean {
    const { point } = this.orders;
    if (!point) {
      const key = `${operation}:${subject}`;
      if (!this.#tallies.has(key)) this.#tallies.set(key, this.board.openTally(operation, subject));
      this.#tallies.get(key)!();
    }
    if (!point || point.fault === "stdout" || point.place.operation !== operation) return false;
    const { subject: wanted, nth } = point.place;
    if (wanted !== undefined && wanted !== (this.#steady.has(subject) ? subject : VARYING)) return false;
    if (++this.#seen !== nth) return false;
    this.board.note({ subject, injected: point.fault === "signal" ? "SIGTERM" : error });
    if (point.fault !== "signal") return true;
    // Its pid could be a stranger's once it has been collected.
    if (this.#topPid && processInfo(this.#topPid)?.parent === Deno.pid) signal(this.#topPid, "SIGTERM");
    // A go-ahead would race with the caller's death, and the call would happen in some runs only.
    return isDying(caller);
  }
}

/** The sentinel's part of a sweep. */
export function createInjector(memory: SharedArrayBuffer): CallDecider {
  const board = new Board(memory);
  let round: Round | undefined;
  return (call) => {
    const number = board.round;
    if (number === 0) return undefined;
    if (round?.number !== number) round = new Round(number, board, board.orders());
    return round.decide(call);
  };
}
