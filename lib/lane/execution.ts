import { clip, shellLine } from "../base/text.ts";
import { after, every, now } from "../base/time.ts";
import { actForTest } from "../fence/own_work.ts";
import { createTestFolders } from "../isolation/folders.ts";
import { placeInput } from "../isolation/input.ts";
import { type Job, type Outcome, type TeardownState, type TestJob, timeoutOf } from "../model/job.ts";
import { packPatterns, unpackPatterns } from "../model/late_values.ts";
import type { ParsedPlan } from "../model/plan.ts";
import { INTERRUPTED, timeoutProblem } from "../model/problems.ts";
import { checkLateOutput } from "../steps/checks/late_output.ts";
import { observeFinalFiles, observeSessionEnds } from "../steps/checks/observe.ts";
import { runSteps } from "../steps/run.ts";
import { PATIENCE_SECONDS } from "./code/pending_work.ts";
import type { TestCode } from "./code/test_code.ts";
import { performCommand } from "./command_job.ts";
import { addHints } from "./hints.ts";
import { fenceIn, fenceInTestCode, widenFence } from "./ownership.ts";
import { RunningJob } from "./running_job.ts";
import { applyEnv, clearScene, copyFiles, forgetCalls, scriptServers, setScene } from "./scene.ts";
import type { LaneServices } from "./services.ts";
import { runSetupList, scheduleAfter } from "./setup_steps.ts";
import { deleteFiles, endEverything, runSharedCleanup, stopActivity } from "./teardown.ts";

const TICK_SECONDS = 0.02;

/** This brings in zod, which a lane that runs only TOML tests never needs. */
let codeSupport: typeof import("./code/test_code.ts") | undefined;

function needsCodeSupport(job: Job, inherited: TeardownState | undefined): boolean {
  if (inherited) return inherited.probes.length > 0;
  if (job.kind !== "test") return false;
  const { plan, setups = [] } = job;
  return !plan || plan.agentProbes !== undefined || setups.some((setup) => setup.isCode || setup.agentProbes);
}

/** One execution of a job, from its empty folder to its last deleted file. */
export class Execution {
  /** Whether the lane is as good as new afterwards. */
  leavesLaneClean = true;
  readonly #running: RunningJob;
  #code?: TestCode;
  #ending?: Promise<void>;

  /** With `inherited`, the job has already run in a lane that died, and only its teardown is left. */
  constructor(
    private readonly lane: LaneServices,
    private readonly job: Job,
    private readonly inherited?: TeardownState,
  ) {
    this.#running = new RunningJob(lane, job);
  }

  /** Ends all its processes now. Cleanup still follows, and is not itself cut short. */
  interrupt(): void {
    const running = this.#running;
    if (running.phase !== "plan") return;
    running.abort(INTERRUPTED);
    this.#ending ??= endEverything(running);
  }

  async run(): Promise<Outcome> {
    using running = this.#running;
    const { lane, job } = this;
    const { record } = running;
    if (needsCodeSupport(job, this.inherited)) codeSupport ??= await import("./code/test_code.ts");

    fenceIn(running);
    const seconds = timeoutOf(job, lane.setup);
    const stopTicking = this.#tick();
    const cancelTimeout = after(seconds, () => running.abort(timeoutProblem(seconds)));
    const work = this.#perform().catch((error) => {
      if (!running.isAborted) record.addError(error);
    });
    await Promise.race([work, running.aborted]);
    cancelTimeout();
    record.endSteps();

    if (this.#ending) {
      lane.progress.limit(lane.setup.config.suite.killGraceSeconds + 5);
      await this.#ending;
    }
    // Code that was cut short may wake up later, so it loses its timers and its lane.
    if (running.isAborted) this.#code?.containment.clearTimers();
    await stopActivity(running);
    await clearScene(running);
    stopTicking();
    if (this.#code) await this.#releaseCode(this.#code);
    await checkLateOutput(running);
    // Nothing below waits, so test code that is still at work gets no turn outside the fence.
    actForTest(false);

    running.collectViolations();
    record.extras.finalFiles = observeFinalFiles(running);
    record.extras.sessionEnds = observeSessionEnds(running);
    addHints(running);
    deleteFiles(running);
    if (running.log.problem) record.add(running.log.problem);
    return record.outcome();
  }

  async #releaseCode({ containment }: TestCode): Promise<void> {
    const running = this.#running;
    const seconds = running.isAborted ? 0 : running.lane.setup.config.suite.cleanupTimeoutSeconds;
    running.lane.progress.allow(seconds + PATIENCE_SECONDS + 1);
    const isIdle = await containment.release(seconds);
    this.leavesLaneClean = isIdle && !running.isAborted;
    if (containment.hasDroppedWork && !running.isAborted) running.record.extras.hasDroppedWork = true;
    // Work that was still pending may have started something, or registered a cleanup, since teardown began.
    await stopActivity(running);
  }

  /** Collects orphans, and tells the coordinator which command is taking long. */
  #tick(): () => void {
    const { lane } = this;
    const running = this.#running;
    let reportAt = now() + 1;
    return every(TICK_SECONDS, () => {
      lane.family.reap();
      if (now() < reportAt) return;

      reportAt = now() + 1;
      const command = running.launcher.running.at(-1);
      lane.progress.activity(command ? clip(running.hide(shellLine(command.argv)), 200) : "");
    });
  }

  async #perform(): Promise<void> {
    const { job, inherited } = this;
    const running = this.#running;
    createTestFolders(job.folder);

    if (inherited) {
      const { cleanupPaths, probes, stubs } = inherited;
      this.#adopt({ cleanupPaths, agentProbes: probes, stubs: unpackPatterns(stubs) });
      // Probes run in the test's environment.
      return probes.length > 0 ? await setScene(running) : undefined;
    }
    if (running.log.problem) return;
    if (job.kind === "test") return await this.#performTest(job);

    await setScene(running);
    await performCommand(running, job);
  }

  async #performTest(job: TestJob): Promise<void> {
    const running = this.#running;
    runSharedCleanup(running);
    if (running.record.problems.length > 0) return;

    if (job.input) placeInput(job.input);
    copyFiles(running, job);
    const hasCode = !job.plan || job.setups?.some(({ isCode }) => isCode);
    // First, since a server keeps a thread busy that must not escape the fence.
    if (hasCode) fenceInTestCode(this.lane);
    await setScene(running);
    if (running.isAborted) return;

    if (hasCode) this.#code = new codeSupport!.TestCode(running, job);
    await this.#followSetups(job);
    if (job.isOnce || this.#isOver()) return;

    if (job.setups) await forgetCalls(running);
    if (running.isAborted) return;

    // Only now, so that shared steps never meet the stubs of one test, nor use up the answers of its servers.
    scriptServers(running, job.meta.servers);
    this.#adopt({ stubs: unpackPatterns(job.meta.stubs) });
    const plan = job.plan ?? await this.#code!.plan((cleanupPaths) => this.#adopt({ cleanupPaths }));
    if (running.isAborted) return;
    this.#adopt(plan);
    // What `run` attempted must not be charged to the first step.
    if (!job.plan) running.collectViolations();
    await runSteps(running, plan.steps);
  }

  #isOver(): boolean {
    const { isAborted, record } = this.#running;
    return isAborted || record.problems.length > 0 || record.extras.skipReason !== undefined;
  }

  async #followSetups({ setups = [], isOnce }: TestJob): Promise<void> {
    const running = this.#running;
    for (const setup of setups) {
      if (this.#isOver()) return;
      scriptServers(running, setup.servers);
      this.#adopt({ ...setup, stubs: unpackPatterns(setup.stubs) });
      if (isOnce) continue;

      scheduleAfter(running, setup, this.#code);
      await runSetupList(running, setup, "before", this.#code);
    }

    if (!isOnce) return;
    await runSetupList(running, setups.at(-1)!, "once", this.#code);
    running.record.extras.captured = running.values.captured;
  }

  /** Takes on what a plan or a set-up file says besides its steps, before any of them can fail. */
  #adopt({ cleanupPaths = [], agentProbes = [], stubs: written, ...scene }: Omit<ParsedPlan, "steps">): void {
    const running = this.#running;
    const { values, record: { teardown } } = running;

    teardown.cleanupPaths.push(...values.fill(cleanupPaths).map((path) => running.resolve(path)));
    const stubs = values.fill(written);
    teardown.stubs = { ...teardown.stubs, ...packPatterns(stubs) };
    if (cleanupPaths.length > 0) widenFence(running);
    if (cleanupPaths.length > 0 || stubs) running.record.saveTeardownState();

    running.stubs.install(stubs);
    applyEnv(running, scene);
    for (const probe of values.fill(agentProbes)) codeSupport!.watchAgents(running, probe);
  }
}
