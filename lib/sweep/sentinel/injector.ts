// Runs in the sentinel thread, while the calling process waits.
import { basename } from "node:path";
import { attempt } from "../../base/files.ts";
import { type ProcessInfo, withDescendants } from "../../process/family.ts";
import { isExecutable } from "../../process/find_program.ts";
import { ABIS } from "../../process/linux/call_table.ts";
import { type ExecCall, readExecCall } from "../../process/linux/exec_call.ts";
import type { CallAnswer, CallDecider, HeldCall } from "../../process/linux/held_call.ts";
import { allProcesses, processInfo, readProcFile } from "../../process/linux/procfs.ts";
import { linux } from "../../process/linux/syscalls.ts";
import { varyingNameFor } from "../areas.ts";
import { FaultChannel, type SentinelTask } from "../channel.ts";
import type { Injection, RunControls, SeenCall } from "../faults/definition.ts";
import { FAULT_TABLE } from "../faults/table.ts";
import type { Operation } from "../points.ts";
import { Obstacle, processOf } from "./caller.ts";
import { readConnection } from "./connections.ts";
import { type FileCall, readFileCalls, sourceOf } from "./file_calls.ts";
import { OwnCode } from "./own_code.ts";
import { Tracer } from "./tracer.ts";
import { warmUp } from "./warm_up.ts";
import { bytesToWrite } from "./writes.ts";

function programOf(pid: number | undefined): string | undefined {
  return readProcFile(`/proc/${pid}/comm`)?.trim();
}

/** Something in a call at which a fault could strike. */
interface Occasion {
  operation: Operation;
  subject: string;
  file?: FileCall;
}

/** Follows one run of the command. In a clean run it notes the calls; otherwise it injects the fault at one. */
class RunInjector {
  readonly #steady: ReadonlySet<string>;
  /** The files that were there before the run, under every name that they have had. */
  readonly #oldFiles: Set<string>;
  readonly #ownCode: OwnCode;
  readonly #tracer?: Tracer;
  readonly #injection?: Injection;
  #topPid?: number;
  #seen = 0;

  constructor(readonly number: number, private readonly channel: FaultChannel, private readonly task: SentinelTask) {
    this.#steady = new Set(task.steadySubjects);
    this.#oldFiles = new Set(task.oldFiles);
    this.#ownCode = new OwnCode(task.folder);

    const { point } = task;
    if (point) this.#injection = FAULT_TABLE[point.fault].prepare?.(point, this.#controls());
    else this.#tracer = new Tracer(channel, task.folder);
  }

  #controls(): RunControls {
    return {
      // Its pid could be a stranger's once it has been collected.
      commandPid: () => this.#topPid && processInfo(this.#topPid)?.parent === Deno.pid ? this.#topPid : undefined,
      processes: () => this.#processes(),
      note: (note) => this.channel.note(note),
    };
  }

  #isOthers(group: number): boolean {
    return group === Deno.pid || this.task.otherGroups.includes(group);
  }

  /** Orphans come to the lane, so every process of the command is below it. */
  #processes(): ProcessInfo[] {
    return withDescendants(allProcesses(), ({ parent, group }) => parent === Deno.pid && !this.#isOthers(group));
  }

  decide(call: HeldCall): CallAnswer | undefined {
    if (this.#isOthers(linux.getpgid(call.pid))) return undefined;
    try {
      return this.#decideOwn(call);
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      this.channel.note({ obstacle: error.message });
      return undefined;
    }
  }

  #decideOwn(call: HeldCall): CallAnswer | undefined {
    const exec = readExecCall(call);
    const files = exec ? [] : this.#fileCallsOf(call);
    const seen: SeenCall = { call, exec, files };

    for (const occasion of this.#occasionsOf(seen)) {
      if (this.#tracer) this.#trace(this.#tracer, call, occasion);
      else if (this.#isDue(occasion)) return this.#strike(seen, occasion);
    }
    return this.#injection?.otherCall?.(seen);
  }

  #fileCallsOf(call: HeldCall): FileCall[] {
    // 32-bit programs pass offsets and sizes in other ways.
    if (ABIS[call.abi].pointerSize !== 8) return [];

    // After a bad pointer, or in a process that hides its memory, the call goes ahead as it is.
    const files = attempt(() => readFileCalls(call, this.task.folder, this.#oldFiles.size > 0)) ?? [];
    if (this.#oldFiles.size > 0 && files.length > 0) this.#followRename(call, files[0].subject);

    return files.filter(({ operation, subject }) => {
      const isRead = operation === "open" || operation === "read";
      return !isRead || (this.#oldFiles.has(subject) && !this.#ownCode.includes(subject));
    });
  }

  /** A tool may move a file aside, and read it there while it writes the new one. */
  #followRename(call: HeldCall, target: string): void {
    const source = attempt(() => sourceOf(call, this.task.folder));
    if (source !== undefined && this.#oldFiles.has(source)) this.#oldFiles.add(target);
  }

  #occasionsOf({ call, exec, files }: SeenCall): Occasion[] {
    if (exec) return this.#occasionsOfExec(exec);
    if (call.name !== "connect") return files.map((file) => ({ ...file, file }));

    const subject = attempt(() => readConnection(call, this.task.folder));
    return subject === undefined ? [] : [{ operation: "connect", subject }];
  }

  #occasionsOfExec(exec: ExecCall): Occasion[] {
    if (!isExecutable(exec.path)) return [];
    if (this.#oldFiles.size > 0) this.#ownCode.noteExec(exec);

    // The first exec starts the swept command itself, and gets no fault.
    if (this.#topPid === undefined) {
      if (processInfo(exec.pid)?.parent === Deno.pid) this.#topPid = exec.pid;
      return [];
    }
    return [{ operation: "spawn", subject: basename(exec.path) }];
  }

  /** Undefined for the swept command itself, and for a copy of it that it forked. */
  #callerOf({ pid }: HeldCall): string | undefined {
    const process = pid === this.#topPid ? pid : processOf(pid);
    if (process === this.#topPid) return undefined;

    const [own, top] = [process, this.#topPid].map(programOf);
    return own === top ? undefined : own;
  }

  #trace(tracer: Tracer, call: HeldCall, { operation, subject, file }: Occasion): void {
    const canBeCut = operation === "write" && (attempt(() => bytesToWrite(call)) ?? 0) > 1;
    const caller = this.#callerOf(call);
    const program = caller ?? programOf(processOf(call.pid));
    tracer.noteCall({ operation, subject, caller, program, canBeCut: canBeCut || undefined });
    if (file) tracer.noteSave(call, file);
  }

  #isDue({ operation, subject }: Occasion): boolean {
    const place = this.task.point?.place;
    if (place?.operation !== operation) return false;

    const name = this.#steady.has(subject) ? subject : varyingNameFor(subject);
    return (place.subject ?? name) === name && ++this.#seen === place.nth;
  }

  #strike(seen: SeenCall, { subject, file }: Occasion): CallAnswer | undefined {
    const caller = this.#callerOf(seen.call);
    const noteHit = (injected: string): void => this.channel.note({ hit: { subject, injected, caller } });
    return this.#injection!.strike({ ...seen, file, noteHit });
  }
}

/** The sentinel's part of a sweep. */
export function createInjector(memory: SharedArrayBuffer): CallDecider {
  warmUp();
  const channel = new FaultChannel(memory);
  let injector: RunInjector | undefined;
  return (call) => {
    const number = channel.runNumber;
    if (number === 0) return undefined;
    if (injector?.number !== number) injector = new RunInjector(number, channel, channel.task());
    return injector.decide(call);
  };
}
