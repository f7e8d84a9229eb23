// The inside of a lane: it raises the guards once, then does one job at a time.
import { keepHostEnv } from "../base/host_env.ts";
import { entryArgs } from "../base/locate.ts";
import { now } from "../base/time.ts";
import { OwnershipChannel } from "../fence/channel.ts";
import { ACTS_FOR_TEST } from "../fence/own_work.ts";
import { isPoolCrowded } from "../fence/threads.ts";
import { sharedEnv } from "../isolation/environment.ts";
import { timeoutOf } from "../model/job.ts";
import {
  journalIn,
  LANE_ROLES,
  LANE_VARIABLE,
  type LaneMessage,
  type LaneSetup,
  type Request,
} from "../model/protocol.ts";
import { dropCallersState } from "../process/callers_state.ts";
import { useNameSlot } from "../process/child.ts";
import { killProcesses, pidsOf } from "../process/family.ts";
import { type PrivateStdio, takeStdio } from "../process/private_stdio.ts";
import { GuardJournal } from "../safety/journal.ts";
import { Policy } from "../safety/policy.ts";
import { guardedCalls } from "./call_guards/table.ts";
import { Execution } from "./execution.ts";
import type { LaneExtension } from "./extension.ts";
import { laneFamily } from "./family.ts";
import { briefSentinel, preparePath, raiseKernelGuard } from "./guards.ts";
import { CELL, removeLaneDir } from "./sentinel.ts";
import type { LaneServices, Progress } from "./services.ts";

/** Tells the coordinator how a job is going, and keeps track of the deadline that it was given. */
class CoordinatorLink implements Progress {
  deadline = 0;

  constructor(private readonly stdio: PrivateStdio) {}

  send(message: LaneMessage): void {
    this.stdio.writeLine(JSON.stringify(message));
  }

  allow(seconds: number): void {
    if (now() + seconds > this.deadline) this.limit(seconds);
  }

  limit(seconds: number): void {
    this.deadline = now() + seconds;
    this.send({ type: "deadline", seconds });
  }

  teardown(teardown: Parameters<Progress["teardown"]>[0]): void {
    this.send({ type: "teardown", teardown });
  }

  activity(text: string): void {
    this.send({ type: "activity", text });
  }
}

async function openLane(
  setup: LaneSetup,
  sentinel: Worker,
  cells: Int32Array,
  progress: CoordinatorLink,
  extension: LaneExtension | undefined,
): Promise<LaneServices> {
  const { laneDir, config } = setup;
  const isGuarded = entryArgs()[0] !== LANE_ROLES.supervisor;
  if (isGuarded) dropCallersState();
  Deno.mkdirSync(laneDir);
  const policy = new Policy({ ...setup.policy, stubDir: `${laneDir}/stubs` });
  const guardSetup: LaneSetup = { ...setup, policy: policy.spec };

  const fence = setup.isFenced ? new OwnershipChannel() : undefined;
  const guardMemory = { ownership: fence?.memory, actsForTest: ACTS_FOR_TEST };
  const nameSlot = new Uint8Array(new SharedArrayBuffer(4096));
  const briefed = briefSentinel(sentinel, {
    lane: guardSetup,
    cells,
    nameSlot,
    guardMemory,
    extensionMemory: extension?.sharedMemory,
  });
  const family = laneFamily(laneDir);
  const journal = new GuardJournal(journalIn(laneDir));
  const env = sharedEnv(laneDir, setup.repoRoot);
  await briefed;

  const wantsKernelGuard = isGuarded && config.safety.mode !== "portable" && setup.noKernelGuard === undefined;
  const watchlist = [...guardedCalls(guardSetup), ...extension?.watchlist ?? []];
  const noKernelGuard = raiseKernelGuard(cells, wantsKernelGuard ? watchlist : undefined);
  const hasKernelGuard = noKernelGuard === undefined;
  if (hasKernelGuard) useNameSlot(nameSlot);
  const pathAdditions = isGuarded ? preparePath(setup, policy, hasKernelGuard, env.DENO_DIR) : undefined;
  progress.send({ type: "ready", noKernelGuard, isCrowded: hasKernelGuard && setup.isFenced && isPoolCrowded() });
  return {
    setup,
    laneDir,
    family,
    policy,
    journal,
    hasKernelGuard,
    fence: hasKernelGuard ? fence : undefined,
    pathAdditions,
    marks: { [LANE_VARIABLE]: laneDir },
    sharedEnv: env,
    progress,
    extension,
  };
}

/** Runs a lane until its coordinator has no more work, or is gone. */
export async function serve(sentinel: Worker, extension?: LaneExtension): Promise<never> {
  const stdio = takeStdio();
  const link = new CoordinatorLink(stdio);
  const cells = new Int32Array(new SharedArrayBuffer(8));
  keepHostEnv();
  const first = stdio.readLine();
  if (first === undefined) Deno.exit(0);
  const setup = JSON.parse(first) as LaneSetup;
  const lane = await openLane(setup, sentinel, cells, link, extension);

  let execution: Execution | undefined;
  let isLast = false;
  const stop = (): void => {
    isLast = true;
    if (!execution) return;
    Atomics.store(cells, CELL.stopping, 1);
    link.send({ type: "stopping" });
    execution.interrupt();
  };
  // All four: one that badguys was started ignoring would otherwise be ignored by every command, too.
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const) Deno.addSignalListener(name, stop);

  for (let line; !isLast && (line = stdio.readLine()) !== undefined;) {
    const request = JSON.parse(line) as Request;
    if (request.type === "load") {
      link.deadline = now() + request.job.timeoutSeconds;
      const { isClean, ...answer } = await (await import("./code/loading.ts")).loadDeclarations(lane, request.job);
      link.send({ type: "answer", answer, isLast: isLast ||= !isClean });
    } else {
      link.deadline = now() + timeoutOf(request.job, lane.setup);
      execution = new Execution(lane, request.job, request.teardown);
      const answer = await execution.run();
      link.send({ type: "answer", answer, isLast: isLast ||= !execution.leavesLaneClean });
      execution = undefined;
    }
  }
  killProcesses(() => pidsOf(lane.family));
  // Twice, since an ended process counts as an orphan only when it is seen again.
  for (const _ of [1, 2]) lane.family.reap();
  removeLaneDir(setup);
  Deno.exit(0);
}
