import { unrefWorker } from "../base/deno_internals.ts";
import { hostEnv } from "../base/host_env.ts";
import { entryCommand } from "../base/locate.ts";
import { journalIn, type LaneSetup } from "../model/protocol.ts";
import type { Watchlist } from "../process/linux/filter.ts";
import { installFilter } from "../process/linux/seccomp.ts";
import type { Policy } from "../safety/policy.ts";
import { type PathAdditions, type ShimOrders, writeShims } from "../safety/shims.ts";
import { CELL, type SentinelSetup } from "./sentinel.ts";

/** Hands the sentinel its setup, and waits until it can answer: from then on, no exec works without it. */
export function briefSentinel(sentinel: Worker, setup: SentinelSetup): Promise<void> {
  return new Promise((resolve) => {
    sentinel.onmessage = () => {
      unrefWorker(sentinel);
      resolve();
    };
    sentinel.postMessage(setup);
  });
}

/** Turns the kernel guard on, if calls are to be watched and it works here. Otherwise returns the reason. */
export function raiseKernelGuard(cells: Int32Array, watchlist: Watchlist | undefined): string | undefined {
  const listener = watchlist ? installFilter(watchlist) : `safety.mode is "portable"`;
  Atomics.store(cells, CELL.listener, typeof listener === "number" ? listener : -1);
  Atomics.notify(cells, CELL.listener);
  return typeof listener === "string" ? listener : undefined;
}

/** The command that a shim runs to judge a call. It must work under whatever environment the caller has. */
function shimChecker(setup: LaneSetup, policy: Policy, denoDir: string): string[] {
  const ordersFile = `${setup.laneDir}/shim.json`;
  const orders: ShimOrders = { policy: policy.spec, journal: journalIn(setup.laneDir), lanePid: Deno.pid };
  Deno.writeTextFileSync(ordersFile, JSON.stringify(orders));
  const env = [`DENO_DIR=${denoDir}`, `HOME=${hostEnv().HOME ?? "/"}`, "DENO_NO_UPDATE_CHECK=1"];
  return ["/usr/bin/env", "-i", ...env, ...entryCommand("shim"), ordersFile];
}

/** Writes the shims that this mode needs, and returns what to add to PATH. */
export function preparePath(setup: LaneSetup, policy: Policy, hasKernelGuard: boolean, denoDir: string): PathAdditions {
  const shimDir = `${setup.laneDir}/shims`;
  writeShims(
    policy,
    shimDir,
    hasKernelGuard ? undefined : shimChecker(setup, policy, denoDir),
    journalIn(setup.laneDir),
  );
  return { stubDir: policy.spec.stubDir!, shimDir, shimsFirst: !hasKernelGuard };
}
