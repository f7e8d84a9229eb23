import { messageOf, Refusal } from "../../base/errors.ts";
import { attempt } from "../../base/files.ts";
import { journalIn, type LaneSetup } from "../../model/protocol.ts";
import { ERRNO } from "../../process/libc.ts";
import type { CallDecider } from "../../process/linux/held_call.ts";
import { commandOf } from "../../process/linux/procfs.ts";
import { UnreadableMemory } from "../../process/linux/remote_memory.ts";
import { recordGuardProblem } from "../../safety/journal.ts";
import type { CallGuard, GuardMemory } from "./guard.ts";
import { parentsOf } from "./parents.ts";

/** The process is gone, or passed a bad pointer. */
function wouldFailAnyway(error: unknown): boolean {
  return error instanceof UnreadableMemory && (error.errno === ERRNO.ESRCH || error.errno === ERRNO.EFAULT);
}

/** Makes a decider refuse, and report, any call on which it throws. */
function failingClosed(decide: CallDecider, summary: string, journal: string): CallDecider {
  const report = (pid: number, error: unknown): void =>
    recordGuardProblem(journal, {
      kind: "error",
      summary: `${summary}, from ${commandOf(pid)[0]}`,
      details: [messageOf(error), ...parentsOf(pid).map((parent) => `started by ${parent}`)].join("\n"),
      fix: error instanceof Refusal
        ? error.fix
        : `that program hides its memory, as a setuid or an unreadable one does; to test it, set safety.mode = "portable"`,
    });

  return (call) => {
    try {
      return decide(call);
    } catch (error) {
      if (wouldFailAnyway(error)) return { error: ERRNO.EFAULT };
      attempt(() => report(call.pid, error));
      return { error: ERRNO.EPERM };
    }
  };
}

/** Asks each guard that holds a call, and then the lane's extension. The first answer stands. Never throws. */
export function combineGuards(
  guards: readonly CallGuard[],
  setup: LaneSetup,
  memory: GuardMemory,
  extension?: CallDecider,
): CallDecider {
  const journal = journalIn(setup.laneDir);
  const deciders: CallDecider[] = [];

  for (const guard of guards) {
    const names = new Set(guard.holds(setup).map(({ name }) => name));
    if (names.size === 0) continue;

    const decide = failingClosed(guard.start(setup, memory), guard.unjudged, journal);
    deciders.push((call) => names.has(call.name) ? decide(call) : undefined);
  }
  if (extension) deciders.push(failingClosed(extension, "badguys blocked a call that it could not read", journal));

  return (call) => {
    for (const decide of deciders) {
      const answer = decide(call);
      if (answer) return answer;
    }
    return undefined;
  };
}
