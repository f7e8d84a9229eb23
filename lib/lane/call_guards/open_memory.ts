import { asInt } from "../../process/linux/held_call.ts";
import type { CallGuard } from "./guard.ts";

const SET_DUMPABLE = 4;

/**
 * gpg-agent and ssh-agent hide their memory from their user's other processes. The guards could then not read what
 * they start, and would have to refuse it. So that request is answered with success, and not carried out.
 */
export const openMemoryGuard: CallGuard = {
  unjudged: "badguys blocked a call that it could not read",

  holds: () => [{ name: "prctl", when: { argument: 0, oneOf: [SET_DUMPABLE] } }],

  start: () => ({ args }) => asInt(args[0]) === SET_DUMPABLE && args[1] === 0n ? { returns: 0 } : undefined,
};
