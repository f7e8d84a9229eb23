// The lane's second thread. It answers the kernel guard, and watches for the coordinator's death.
// Neither can wait for the main thread, which blocks while it spawns and may be caught in test code for good.
import { dirname } from "node:path";
import { attempt, entriesOf, removeTree } from "../base/files.ts";
import { now, sleepSync } from "../base/time.ts";
import { removeTemporary } from "../fence/temporary.ts";
import type { LaneSetup } from "../model/protocol.ts";
import { type Family, killProcesses, pidsOf, signal } from "../process/family.ts";
import { libc } from "../process/libc.ts";
import type { CallDecider } from "../process/linux/held_call.ts";
import { nameRestorer } from "../process/linux/name_restorer.ts";
import { Listener } from "../process/linux/seccomp.ts";
import { combineGuards } from "./call_guards/decide.ts";
import type { GuardMemory } from "./call_guards/guard.ts";
import { CALL_GUARDS } from "./call_guards/table.ts";
import { laneFamily } from "./family.ts";

const WATCH_INTERVAL_MS = 100;
/** How long the main thread has to react to the coordinator's death. */
const REACTION_SECONDS = 0.5;
/** How much longer than the cleanup's own timeout a whole teardown may take. */
const TEARDOWN_MARGIN_SECONDS = 30;

/** The cells that the two threads share. */
export const CELL = {
  /** The listener's descriptor; 0 until the main thread knows, and -1 if there is none. */
  listener: 0,
  /** Set once the main thread has begun to stop by itself. */
  stopping: 1,
} as const;

/** What the sentinel is told. */
export interface SentinelSetup {
  lane: LaneSetup;
  cells: Int32Array;
  /** Shared memory for the name of the command that the lane is starting. */
  nameSlot: Uint8Array;
  guardMemory: GuardMemory;
  /** The memory that the lane's extension shares between the two threads, if there is one. */
  extensionMemory?: SharedArrayBuffer;
}

/** Removes a lane's folder. If the coordinator is gone, the last lane also removes the run's. */
export function removeLaneDir({ laneDir, coordinatorPid, keepScratch }: LaneSetup): void {
  attempt(() => removeTemporary(laneDir));
  attempt(() => removeTree(laneDir));
  if (libc.getppid() === coordinatorPid) return;
  const runDir = dirname(laneDir);
  // Another lane may still need its test's folder, for a cleanup or a probe.
  if (entriesOf(runDir).some(({ name }) => name.startsWith("lane"))) return;
  attempt(() => keepScratch ? Deno.removeSync(runDir) : removeTree(runDir));
}

function abandon(lane: LaneSetup, family: Family): void {
  killProcesses(() => pidsOf(family));
  removeLaneDir(lane);
  signal(Deno.pid, "SIGKILL");
}

/** Returns a check to repeat. Once the coordinator is gone, it ends the lane, gently at first. */
function watchCoordinator({ lane, cells }: SentinelSetup): () => void {
  const { killGraceSeconds, cleanupTimeoutSeconds } = lane.config.suite;
  const family = laneFamily(lane.laneDir);
  let orphanedAt: number | undefined;
  let hasWarned = false;

  return () => {
    if (orphanedAt === undefined) {
      if (libc.getppid() === lane.coordinatorPid) return;
      orphanedAt = now();
      signal(Deno.pid, "SIGTERM");
    }

    // If the main thread answers, it ends the processes and runs the cleanup. If not, that falls to this one.
    const isHandled = Atomics.load(cells, CELL.stopping) === 1;
    const overdue = now() - orphanedAt - REACTION_SECONDS;
    if (!isHandled && !hasWarned && overdue > 0) {
      hasWarned = true;
      for (const pid of pidsOf(family)) signal(pid, "SIGTERM");
    }

    const teardownSeconds = isHandled ? cleanupTimeoutSeconds + TEARDOWN_MARGIN_SECONDS : 0;
    if (overdue > killGraceSeconds + teardownSeconds) abandon(lane, family);
  };
}

/** The sentinel's loop, which never returns. `extension` decides on the calls that the guards let through. */
export function runSentinel(setup: SentinelSetup, onReady: () => void, extension?: CallDecider): void {
  const { lane, cells } = setup;
  const decide = combineGuards(CALL_GUARDS, lane, setup.guardMemory, extension);
  const checkCoordinator = watchCoordinator(setup);
  const restoreName = Deno.build.os === "linux" ? nameRestorer(setup.nameSlot) : undefined;
  onReady();

  Atomics.wait(cells, CELL.listener, 0);
  const listener = cells[CELL.listener] > 0 ? new Listener(cells[CELL.listener]) : undefined;

  for (let checkedAt = 0;;) {
    if (listener) {
      const call = listener.receive(WATCH_INTERVAL_MS);
      if (call) restoreName!(call);
      if (call) listener.answer(decide(call));
    } else {
      sleepSync(WATCH_INTERVAL_MS / 1000);
    }

    // A system call after each held one would add up. A jump of this clock only brings a check forward.
    const interval = Math.floor(Date.now() / WATCH_INTERVAL_MS);
    if (interval !== checkedAt) checkCoordinator();
    checkedAt = interval;
  }
}
