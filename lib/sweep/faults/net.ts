import { ERRNO } from "../../process/libc.ts";
import { asInt, type HeldCall } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import { linux } from "../../process/linux/syscalls.ts";
import { type CallPoint, pointsAt } from "../points.ts";
import { descriptorInfo, withBorrowed } from "../sentinel/caller.ts";
import { READS_FROM } from "../sentinel/held_calls.ts";
import type { FaultDefinition, Injection } from "./definition.ts";
import { failWith } from "./failing.ts";
import { describeCall } from "./wording.ts";

const NON_BLOCKING = 0o4000;
const MESSAGE = { peek: 0x2, dontWait: 0x40 } as const;
const READABLE = 1; // POLLIN

function messageFlags({ name, args }: HeldCall): number {
  if (name === "recvfrom") return asInt(args[3]);
  return name === "recvmsg" ? asInt(args[2]) : 0;
}

/** Whether a read would come back at once with nothing. */
function findsNothing(call: HeldCall, descriptor: number): boolean {
  const waits = !(descriptorInfo(call.pid, descriptor).flags & NON_BLOCKING || messageFlags(call) & MESSAGE.dontWait);
  if (waits) return false;
  return withBorrowed(call.pid, descriptor, (socket) => linux.poll(new Int32Array([socket, READABLE]), 1n, 0) === 0);
}

function resetAfterFirstRead(): Injection {
  const socketAt = (pid: number, descriptor: number): string | undefined => readLink(`/proc/${pid}/fd/${descriptor}`);
  let socket: string | undefined;
  let hasRead = false;

  return {
    strike({ call, noteHit }) {
      socket = socketAt(call.pid, asInt(call.args[0]));
      noteHit("ECONNRESET");
      return undefined;
    },
    otherCall({ call }) {
      const argument = READS_FROM[call.name];
      if (socket === undefined || argument === undefined) return undefined;

      const descriptor = asInt(call.args[argument]);
      if (socketAt(call.pid, descriptor) !== socket) return undefined;
      if (hasRead) return { error: ERRNO.ECONNRESET };

      // Answered here, since data that came a moment later would make this the first read in some runs only.
      if (findsNothing(call, descriptor)) return { error: ERRNO.EAGAIN };
      hasRead = !(messageFlags(call) & MESSAGE.peek);
      return undefined;
    },
  };
}

/** One connection is refused, or is reset once the first data has been read from it. */
export const netFault: FaultDefinition<CallPoint> = {
  needsKernelGuard: true,
  points: (places) =>
    pointsAt("net", ["connect"], places).flatMap((point) =>
      ["refused", "reset"].map((variant) => ({ ...point, variant }))
    ),
  idParts: ({ variant, place }) => [variant, place.subject, place.nth],

  prepare: ({ variant }) =>
    variant === "reset" ? resetAfterFirstRead() : { strike: (due) => failWith("ECONNREFUSED", due) },

  describe: ({ variant, place }, hit) =>
    `when ${describeCall(place, hit)} was ${variant === "reset" ? "reset after its first read" : "refused"}`,
};
