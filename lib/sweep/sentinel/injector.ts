// Runs in the sentinel thread, while the calling process waits.
import { basename } from "node:path";
import { attempt } from "../../base/files.ts";
import { signal } from "../../process/family.ts";
import { isExecutable } from "../../process/find_program.ts";
import { type ExecCall, readExecCall } from "../../process/linux/exec_call.ts";
import type { CallAnswer, CallDecider, HeldCall } from "../../process/linux/held_call.ts";
import { processInfo } from "../../process/linux/procfs.ts";
import { linux } from "../../process/linux/syscalls.ts";
import { FaultChannel, type SentinelTask } from "../channel.ts";
import type { ReachedCall } from "../faults/definition.ts";
import { FAULT_TABLE } from "../faults/table.ts";
import { type Operation, type Place, VARYING } from "../points.ts";
import { readDiskCall } from "./disk_calls.ts";

/** Follows one run of the command. In a clean run it counts the calls; otherwise it injects the fault at one. */
class RunInjector {
  readonly #steady: ReadonlySet<string>;
  readonly #tallies = new Map<string, () => void>();
  #topPid?: number;
  #seen = 0;
  /** An exec that got the fault. Its process must get the same answer for each folder of its PATH. */
  #faultedExec?: { pid: number; program: string; answer: CallAnswer };

  constructor(readonly number: number, private readonly channel: FaultChannel, private readonly task: SentinelTask) {
    this.#steady = new Set(task.steadySubjects);
  }

  decide(call: HeldCall): CallAnswer | undefined {
    const group = linux.getpgid(call.pid);
    if (group === Deno.pid || this.task.otherGroups.includes(group)) return undefined;
    const exec = readExecCall(call);
    if (exec) return this.#decideExec(exec);
    // A bad pointer, or a process that hides its memory: the call goes ahead as it is.
    const disk = attempt(() => readDiskCall(call, this.task.scratch));
    return disk && this.#reach(call.pid, disk.operation, disk.subject, disk.error);
  }

  #decideExec({ pid, path }: ExecCall): CallAnswer | undefined {
    // The first exec starts the swept command itself, and gets no fault.
    if (this.#topPid === undefined) {
      if (processInfo(pid)?.parent === Deno.pid) this.#topPid = pid;
      return undefined;
    }

    const program = basename(path);
    if (this.#faultedExec?.pid === pid && this.#faultedExec.program === program) return this.#faultedExec.answer;
    if (!isExecutable(path)) return undefined;

    const answer = this.#reach(pid, "spawn", program, "ENOENT");
    if (answer) this.#faultedExec = { pid, program, answer };
    return answer;
  }

  /** Notes that the command has come to a call, and injects the fault if it is due there. */
  #reach(
    pid: number,
    operation: Operation,
    subject: string,
    usualError: ReachedCall["usualError"],
  ): CallAnswer | undefined {
    const { point } = this.task;
    if (!point) {
      this.#count(operation, subject);
      return undefined;
    }

    const { atCall } = FAULT_TABLE[point.fault];
    if (!atCall || !point.place || !this.#isLike(point.place, operation, subject)) return undefined;
    if (++this.#seen !== point.place.nth) return undefined;

    const call: ReachedCall = { pid, usualError, signalCommand: (name) => this.#signalCommand(name) };
    // Noted first, since the fault may end the run at once.
    this.channel.note({ subject, injected: atCall.injected(call) });
    return atCall.inject(call);
  }

  #count(operation: Operation, subject: string): void {
    const key = `${operation}:${subject}`;
    if (!this.#tallies.has(key)) this.#tallies.set(key, this.channel.openTally(operation, subject));
    this.#tallies.get(key)!();
  }

  #isLike(place: Place, operation: Operation, subject: string): boolean {
    if (place.operation !== operation) return false;
    return place.subject === undefined || place.subject === (this.#steady.has(subject) ? subject : VARYING);
  }

  #signalCommand(name: Deno.Signal): void {
    // Its pid could be a stranger's once it has been collected.
    if (this.#topPid && processInfo(this.#topPid)?.parent === Deno.pid) signal(this.#topPid, name);
  }
}

/** The sentinel's part of a sweep. */
export function createInjector(memory: SharedArrayBuffer): CallDecider {
  const channel = new FaultChannel(memory);
  let injector: RunInjector | undefined;
  return (call) => {
    const number = channel.runNumber;
    if (number === 0) return undefined;
    if (injector?.number !== number) injector = new RunInjector(number, channel, channel.task());
    return injector.decide(call);
  };
}
