import { ERRNO } from "../../process/libc.ts";
import type { CallAnswer } from "../../process/linux/held_call.ts";
import type { DueCall } from "./definition.ts";

/** Fails the call at which a fault is due. */
export function failWith(error: keyof typeof ERRNO, due: DueCall): CallAnswer {
  due.noteHit(error);
  return { error: ERRNO[error] };
}
