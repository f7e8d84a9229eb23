// The inside of a lane: it raises the guards once, then does one job at a time.
import { keepHostEnv } from "../base/host_env.ts";
import { now } from "../base/time.ts";
import { entryArgs } from "../entry/locate.ts";
import { sharedEnv } from "../plan/environment.ts";
import { Execution } from "../plan/execution.ts";
import { TestFolders } from "../plan/folders.ts";
import type { Host, Progress } from "../plan/host.ts";
import { timeoutOf } from "../plan/job.ts";
import { killProcesses, pidsOf } from "../process/family.ts";
import { EXEC_CALLS } from "../process/linux/exec_call.ts";
import type { Watchlist } from "../process/linux/seccomp.ts";
import { type PrivateStdio, takeStdio } from "../process/private_stdio.ts";
import { Policy } from "../safety/policy.ts";
import { GuardJournal } from "../safety/violations.ts";
import { laneFamily } from "./family.ts";
import { briefSentinel, preparePath, raiseKernelGuard } from "./guards.ts";
import { journalIn, LANE_ROLES, LANE_VARIABLE, type LaneMessage, type LaneSetup, type Request } from "./protocol.ts";
import { CELL, removeLaneDir } from "./sentinel.ts";

/** What a sweep adds to a lane. */
export interface SweepSupport {
  watchlist: Watchlist;
  faultBoard: SharedArrayBuffer;
  runSweptStep: NonNullable<Host["runSweptStep"]>;
}

/** Tells the coordinator how a job is going, and keeps track of the deadline that it was given. */
class Reporter implements Progress {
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

  estate(estate: Parameters<Progress["estate"]>[0]): void {
    this.send({ type: "estate", estate });
  }

  activity(text: string): void {
    this.send({ type: "activity", text });
  }
}

async function openHost(
  setup: LaneSetup,
  sentinel: Worker,
  cells: Int32Array,
  progress: Reporter,
  sweep: SweepSupport | undefined,
): Promise<Host> {
  const { laneDir, config } = setup;
  const isGuarded = entryArgs()[0] !== LANE_ROLES.supervisor;
  Deno.mkdirSync(laneDir);
  const policy = new Policy({ ...setup.policy, stubDir: `${laneDir}/stubs` });
  const briefed = briefSentinel(sentinel, {
    laneDir,
    policy: policy.spec,
    coordinatorPid: setup.coordinatorPid,
    keepScratch: setup.keepScratch,
    killGraceSeconds: config.suite.killGraceSeconds,
    cleanupSeconds: config.suite.cleanupTimeoutSeconds + 30,
    cells,
    faultBoard: sweep?.faultBoard,
  });
  const family = laneFamily(laneDir);
  const journal = new GuardJournal(journalIn(laneDir));
  const env = sharedEnv(laneDir, setup.repoRoot);
  await briefed;
  const watchlist = isGuarded && config.safety.mode !== "portable" ? sweep?.watchlist ?? EXEC_CALLS : undefined;
  const noKernelGuard = raiseKernelGuard(cells, watchlist);
  const hasKernelGuard = noKernelGuard === undefined;
  Deno.permissions.revokeSync({ name: "ffi" });
  const pathAdditions = isGuarded ? preparePath(setup, policy, hasKernelGuard, env.DENO_DIR) : undefined;
  progress.send({ type: "ready", noKernelGuard });
  return {
    setup,
    laneDir,
    family,
    folders: new TestFolders(laneDir),
    policy,
    journal,
    hasKernelGuard,
    pathAdditions,
    marks: { [LANE_VARIABLE]: laneDir },
    sharedEnv: env,
    progress,
    runSweptStep: sweep?.runSweptStep,
  };
}

/** Runs a lane until its coordinator has no more work, or is gone. */
export async function serve(sentinel: Worker, sweep?: SweepSupport): Promise<never> {
  const stdio = takeStdio();
  const reporter = new Reporter(stdio);
  const cells = new Int32Array(new SharedArrayBuffer(8));
  keepHostEnv();
  const first = stdio.readLine();
  if (first === undefined) Deno.exit(0);
  const setup = JSON.parse(first) as LaneSetup;
  const host = await openHost(setup, sentinel, cells, reporter, sweep);

  let execution: Execution | undefined;
  let isLast = false;
  const stop = (): void => {
    isLast = true;
    if (!execution) return;
    Atomics.store(cells, CELL.stopping, 1);
    reporter.send({ type: "stopping" });
    execution.interrupt();
  };
  // All four: one that badguys was started ignoring would otherwise be ignored by every command, too.
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const) Deno.addSignalListener(name, stop);

  for (let line; !isLast && (line = stdio.readLine()) !== undefined;) {
    const request = JSON.parse(line) as Request;
    if (request.type === "load") {
      reporter.deadline = now() + request.job.timeoutSeconds;
      const { isClean, ...answer } = await (await import("../plan/loading.ts")).loadDeclarations(host, request.job);
      reporter.send({ type: "answer", answer, isLast: isLast ||= !isClean });
    } else {
      reporter.deadline = now() + timeoutOf(request.job, host.setup);
      execution = new Execution(host, request.job, request.estate);
      const answer = await execution.run();
      reporter.send({ type: "answer", answer, isLast: isLast ||= !execution.leavesLaneClean });
      execution = undefined;
    }
  }
  killProcesses(() => pidsOf(host.family));
  // Twice, since an ended process counts as an orphan only when it is seen again.
  for (const _ of [1, 2]) host.family.reap();
  removeLaneDir(setup);
  Deno.exit(0);
}
