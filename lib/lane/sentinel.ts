// The lane's second thread. It answers the kernel guard, and watches for the coordinator's death.
// Neither can wait for the main thread, which blocks while it spawns and may be caught in test code for good.
import { dirname } from "node:path";
import { attempt, entriesOf, removeTree } from "../base/files.ts";
import { now, sleepSync } from "../base/time.ts";
import { journalIn, type LaneSetup } from "../model/protocol.ts";
import { type Family, killProcesses, pidsOf, signal } from "../process/family.ts";
import { ERRNO, libc } from "../process/libc.ts";
import { type ExecCall, readExecCall } from "../process/linux/exec_call.ts";
import { type HeldCall, Listener } from "../process/linux/seccomp.ts";
import { ExecGuard } from "../safety/exec_guard.ts";
import { Policy, type PolicySpec } from "../safety/policy.ts";
import { laneFamily } from "./family.ts";

const WATCH_INTERVAL_MS = 100;

/** The cells that the two threads share. */
export const CELL = {
  /** The listener's descriptor; 0 until the main thread knows, and -1 if there is none. */
  listener: 0,
  /** Set once the main thread has begun to stop by itself. */
  stopping: 1,
} as const;

type LaneFolders = Pick<LaneSetup, "laneDir" | "coordinatorPid" | "keepScratch">;

/** What the sentinel is told. */
export interface WatchOrders extends LaneFolders {
  policy: PolicySpec;
  killGraceSeconds: number;
  cleanupSeconds: number;
  cells: Int32Array;
  /** The memory that the lane's extension shares between the two threads, if there is one. */
  extensionMemory?: SharedArrayBuffer;
}

/** Decides on a held call that the guard has let through: an error number, or undefined to go ahead. */
export type Injector = (call: HeldCall, exec: ExecCall | undefined) => typeof ERRNO[keyof typeof ERRNO] | undefined;

function decide(call: HeldCall, guard: ExecGuard, inject: Injector | undefined): ReturnType<Injector> {
  try {
    const exec = readExecCall(call);
    if (exec && !guard.permits(exec)) return ERRNO.EPERM;
    return inject?.(call, exec);
  } catch (error) {
    return attempt(() => guard.refuseUnjudged(call.pid, error)) ?? ERRNO.EPERM;
  }
}

/** Removes a lane's folder. If the coordinator is gone, the last lane also removes the run's. */
export function removeLaneDir({ laneDir, coordinatorPid, keepScratch }: LaneFolders): void {
  attempt(() => removeTree(laneDir));
  if (libc.getppid() === coordinatorPid) return;
  const runDir = dirname(laneDir);
  // Another lane may still need its test's folder, for a cleanup or a probe.
  if (entriesOf(runDir).some(({ name }) => name.startsWith("lane"))) return;
  attempt(() => keepScratch ? Deno.removeSync(runDir) : removeTree(runDir));
}

function abandon(orders: WatchOrders, family: Family): void {
  killProcesses(() => pidsOf(family));
  removeLaneDir(orders);
  signal(Deno.pid, "SIGKILL");
}

/** Never returns. */
export function standWatch(orders: WatchOrders, onReady: () => void, inject?: Injector): void {
  const { cells, laneDir, killGraceSeconds } = orders;
  const guard = new ExecGuard(new Policy(orders.policy), journalIn(laneDir));
  const family = laneFamily(laneDir);
  onReady();
  Atomics.wait(cells, CELL.listener, 0);
  const listener = cells[CELL.listener] > 0 ? new Listener(cells[CELL.listener]) : undefined;
  let orphanedAt: number | undefined;
  let hasWarned = false;
  while (true) {
    if (!listener) sleepSync(WATCH_INTERVAL_MS / 1000);
    const call = listener?.receive(WATCH_INTERVAL_MS);
    if (call) listener!.answer(decide(call, guard, inject));
    if (orphanedAt === undefined) {
      if (libc.getppid() === orders.coordinatorPid) continue;
      orphanedAt = now();
      signal(Deno.pid, "SIGTERM");
    }
    // If the main thread answers, it ends the processes and runs the cleanup. If not, that falls to this one.
    const isHandled = Atomics.load(cells, CELL.stopping) === 1;
    const waited = now() - orphanedAt;
    if (!isHandled && !hasWarned && waited > 0.5) {
      hasWarned = true;
      for (const pid of pidsOf(family)) signal(pid, "SIGTERM");
    }
    if (waited > 0.5 + killGraceSeconds + (isHandled ? orders.cleanupSeconds : 0)) abandon(orders, family);
  }
}
