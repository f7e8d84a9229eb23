import { now } from "../../base/time.ts";
import { ERRNO } from "../../process/libc.ts";
import type { Abi } from "../../process/linux/call_table.ts";
import type { HeldCall } from "../../process/linux/held_call.ts";
import { readProcFile } from "../../process/linux/procfs.ts";
import { type CallPoint, pointsAt } from "../points.ts";
import { native, Obstacle, processOf, withMemory } from "../sentinel/caller.ts";
import type { DueCall, FaultDefinition, Injection } from "./definition.ts";
import { describeCall } from "./wording.ts";

/** Programs whose exit code 1 is an answer, such as "no match". No caller could tell it from a failure. */
const PREDICATES = new Set(["[", "cmp", "diff", "egrep", "expr", "fgrep", "grep", "pgrep", "rg", "test", "which"]);

/** Machine code for `exit_group(1)`. */
const EXIT_WITH_1: Readonly<Partial<Record<Abi, readonly number[]>>> = {
  x86_64: [0xb8, 0xe7, 0, 0, 0, 0xbf, 1, 0, 0, 0, 0x0f, 0x05],
  i386: [0xb8, 0xfc, 0, 0, 0, 0xbb, 1, 0, 0, 0, 0xcd, 0x80],
  aarch64: [0x20, 0x00, 0x80, 0xd2, 0xc8, 0x0b, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4],
};

/** Where a process's code, stack, arguments and environment lie. A successful exec changes that. */
function layoutOf(process: number): string {
  const stat = readProcFile(`/proc/${process}/stat`) ?? "";
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [...fields.slice(23, 26), ...fields.slice(45, 49)].join(" ");
}

/** Overwrites the instructions that follow a held call, so that the process exits when the call returns. */
function exitAfter({ pid, abi }: HeldCall): void {
  const code = Uint8Array.from(EXIT_WITH_1[abi] ?? []);
  const deadline = now() + 1;
  let next: string | undefined;
  // The file says "running" until the caller has gone to sleep, which it is about to do.
  do next = readProcFile(`/proc/${pid}/syscall`)?.trim().split(" ").at(-1); while (
    next === "running" && now() < deadline
  );

  const written = next?.startsWith("0x") &&
    withMemory(pid, (memory) => native.pwrite(memory, code, BigInt(code.length), BigInt(next!)));
  if (code.length === 0 || written !== code.length) throw new Obstacle("it cannot make a started program exit here");
}

/**
 * Lets the exec happen, and ends the new program at its first held call, before which it can have done nothing.
 * Until the exec has succeeded its memory may be shared with its parent, and must be left alone.
 */
function failHelper(): Injection {
  let doomed: { process: number; oldLayout: string; noteHit: DueCall["noteHit"] } | undefined;

  return {
    strike({ call, noteHit }) {
      const process = processOf(call.pid);
      doomed = { process, oldLayout: layoutOf(process), noteHit };
      return undefined;
    },
    otherCall({ call }) {
      if (!doomed || processOf(call.pid) !== doomed.process) return undefined;
      if (layoutOf(doomed.process) === doomed.oldLayout) return undefined;

      const { noteHit } = doomed;
      doomed = undefined;
      exitAfter(call);
      noteHit("exit code 1");
      return { error: ERRNO.EIO };
    },
  };
}

/** One program that the command starts exits 1 and does nothing. */
export const helperFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) => pointsAt("helper", ["spawn"], places).filter(({ place }) => !PREDICATES.has(place.subject!)),
  idParts: ({ place }) => [place.subject, place.nth],
  prepare: failHelper,

  describe: ({ place }, hit) => `when ${describeCall(place, hit)} gave exit code 1 with nothing done`,
  // A helper that really fails says why, and its caller may rely on that.
  excusesSilence: () => true,
};
