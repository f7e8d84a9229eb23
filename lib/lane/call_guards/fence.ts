import { attempt } from "../../base/files.ts";
import { BreachLog } from "../../fence/breaches.ts";
import { OwnershipChannel } from "../../fence/channel.ts";
import { Fence, FENCE_CALLS } from "../../fence/fence.ts";
import { noteRootChange } from "../../fence/files/roots.ts";
import { makeRestartable } from "../../fence/restart.ts";
import type { Ownership } from "../../fence/settings.ts";
import { noteTemporary } from "../../fence/temporary.ts";
import type { CallGuard } from "./guard.ts";
import { parentsOf } from "./parents.ts";
import { reportCall } from "./report.ts";

function fenceFor(ownership: Ownership, laneDir: string): Fence {
  const log = new BreachLog(ownership);

  return new Fence(ownership, {
    onBreach(breach): void {
      const problem = log.add(breach, parentsOf);
      if (problem) reportCall(laneDir, problem);
    },
    onTemporary: (creation) => noteTemporary(laneDir, creation),
  });
}

/** Refuses to change a file, reach a socket or signal a process that the current job does not own. */
export const fenceGuard: CallGuard = {
  unjudged: "the fence blocked a call that it could not read",

  // An exec is held anyway, and is a chance to see what became of earlier calls.
  holds: ({ isFenced }) => isFenced ? [...FENCE_CALLS, { name: "execve" }] : [],

  start({ laneDir }, { ownership, actsForTest }) {
    const channel = new OwnershipChannel(ownership);
    let known = { job: 0, revision: 0 };
    let fence: Fence | undefined;

    return (call) => {
      noteRootChange(call);
      if (call.pid === Deno.pid && Atomics.load(actsForTest, 0) === 0) return undefined;

      // Many jobs make no other calls than these two, and are spared the cost of a fence.
      if (call.name === "execve") return channel.job === known.job ? fence?.decide(call) : undefined;
      if (call.name === "rt_sigaction") return void attempt(() => makeRestartable(call));

      if (channel.revision !== known.revision) {
        const posted = channel.read();
        if (fence && posted.job === known.job) fence.files.update(posted.ownership);
        else fence = fenceFor(posted.ownership, laneDir);
        known = posted;
      }
      return fence?.decide(call);
    };
  },
};
