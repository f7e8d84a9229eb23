import { dirname, resolve } from "node:path";
import { clip, shellLine } from "../base/text.ts";
import { after, every, now } from "../base/time.ts";
import { Containment } from "./containment.ts";
import { cleanIssueArtifacts } from "./deletion.ts";
import { copyFixture } from "./fixture.ts";
import type { Host } from "./host.ts";
import { type Estate, type Outcome, type TestJob, timeoutOf } from "./job.ts";
import { INTERRUPTED, timeoutProblem } from "./problems.ts";
import { problemFrom } from "./record.ts";
import { Stage } from "./stage.ts";
import { runSteps } from "./steps.ts";
import { deleteFiles, endEverything, stopActivity } from "./teardown.ts";
import type { Context, Plan } from "./types.ts";

const TICK_SECONDS = 0.02;

/** These bring in zod, which a lane that runs only TOML tests never needs. */
async function loadCodeSupport(): Promise<typeof import("./context.ts") & typeof import("./test_module.ts")> {
  const [context, testModule] = await Promise.all([import("./context.ts"), import("./test_module.ts")]);
  return { ...context, ...testModule };
}

let codeSupport: Awaited<ReturnType<typeof loadCodeSupport>> | undefined;

/** One execution of a test, from its empty folder to its last deleted file. */
export class Execution {
  /** Whether the lane is as good as new afterwards. */
  leavesLaneClean = true;
  readonly #stage: Stage;
  #containment?: Containment;
  #ending?: Promise<void>;

  /** With an estate, the test has already run in a lane that died, and only its teardown is left. */
  constructor(private readonly host: Host, private readonly job: TestJob, private readonly estate?: Estate) {
    this.#stage = new Stage(host, job);
  }

  /** Ends all its processes now. Cleanup still follows, and is not itself cut short. */
  interrupt(): void {
    const stage = this.#stage;
    if (stage.phase !== "plan") return;
    stage.abort(INTERRUPTED);
    this.#ending ??= endEverything(stage);
  }

  async run(): Promise<Outcome> {
    using stage = this.#stage;
    const { host, job, estate } = this;
    const { record } = stage;
    if (!job.plan || job.plan.agentProbes) codeSupport ??= await loadCodeSupport();
    const seconds = timeoutOf(job, host.setup);
    const stopTicking = this.#tick();
    const cancelTimeout = after(seconds, () => stage.abort(timeoutProblem(seconds)));
    const work = (estate ? this.#inherit(estate) : this.#perform()).catch((error) => {
      if (!stage.isAborted) record.addError(error);
    });
    await Promise.race([work, stage.aborted]);
    cancelTimeout();
    record.estate.step = undefined;
    if (this.#ending) {
      host.progress.limit(host.setup.config.suite.killGraceSeconds + 5);
      await this.#ending;
    }
    // Code that was cut short may wake up later, so it loses its timers and its lane.
    if (stage.isAborted) this.#containment?.clearTimers();
    await stopActivity(stage);
    stopTicking();
    if (this.#containment) await this.#releaseCode(this.#containment);
    record.add(...host.journal.take());
    deleteFiles(stage);
    if (stage.log.problem) record.add(stage.log.problem);
    return record.outcome();
  }

  async #releaseCode(containment: Containment): Promise<void> {
    const stage = this.#stage;
    const isIdle = await containment.release();
    this.leavesLaneClean = isIdle && !stage.isAborted;
    // Work that was still pending may have started something, or registered a cleanup, since teardown began.
    await stopActivity(stage);
  }

  /** Collects orphans, and tells the coordinator which command is taking long. */
  #tick(): () => void {
    const { host } = this;
    const stage = this.#stage;
    let reportAt = now() + 1;
    return every(TICK_SECONDS, () => {
      host.family.reap();
      if (now() < reportAt) return;
      reportAt = now() + 1;
      const command = stage.launcher.running.at(-1);
      host.progress.activity(command ? clip(stage.hide(shellLine(command.argv)), 200) : "");
    });
  }

  async #perform(): Promise<void> {
    const { host, job } = this;
    const stage = this.#stage;
    host.folders.create(job.folder);
    if (stage.log.problem) return;
    if (host.setup.config.suite.issueId !== undefined) {
      stage.record.add(...cleanIssueArtifacts(host.setup, stage.territory));
      if (stage.record.problems.length > 0) return;
    }
    if (job.meta.fixture !== undefined) copyFixture(resolve(dirname(job.file), job.meta.fixture), stage.scratch);
    stage.stubs.install(job.meta.stubs);
    const [plan, context] = job.plan ? [job.plan] : await this.#askCode();
    if (stage.isAborted) return;
    this.#adopt(plan);
    await runSteps(stage, plan.steps, context);
  }

  async #askCode(): Promise<[Plan, Context]> {
    const stage = this.#stage;
    const { job } = this;
    const { loadTest, createContext, planFrom, cleanupPathsIn } = codeSupport!;
    this.#containment = new Containment({
      env: stage.env,
      cwd: stage.workdir,
      onPrint: (text) => stage.print(text),
      onStrayError: (error) => stage.abort(problemFrom(error, "test code that nothing awaited")),
    });
    const test = await loadTest(job.file, this.host.setup.repoRoot);
    const context = createContext(stage);
    // From the module, since only JSON could have come through the coordinator.
    if (job.caseName !== undefined) context.vars = { ...test.cases?.[job.caseName] };
    const returned: unknown = await test.run(context);
    stage.record.unset.check(returned);
    try {
      return [planFrom(returned), context];
    } catch (error) {
      if (!stage.isAborted) this.#adopt({ cleanupPaths: cleanupPathsIn(returned) });
      throw error;
    }
  }

  /** Registers what a plan leaves for teardown, before any step can fail. */
  #adopt({ cleanupPaths = [], agentProbes = [], stubs }: Omit<Plan, "steps">): void {
    const stage = this.#stage;
    const { estate } = stage.record;
    stage.stubs.install(stubs);
    estate.stubs = stubs ?? {};
    estate.cleanupPaths = cleanupPaths.map((path) => stage.resolve(path));
    if (cleanupPaths.length > 0 || stubs) stage.record.saveEstate();
    for (const probe of agentProbes) codeSupport!.watchAgents(stage, probe);
  }

  #inherit({ cleanupPaths, probes, stubs }: Estate): Promise<void> {
    this.host.folders.inherit(this.job.folder);
    this.#adopt({ cleanupPaths, agentProbes: probes, stubs: { ...this.job.meta.stubs, ...stubs } });
    return Promise.resolve();
  }
}
