import { Refusal } from "../base/errors.ts";
import { attempt, isFile, removeTree } from "../base/files.ts";
import { shortageIn } from "../base/shortage.ts";
import { hooksFolder } from "../isolation/git_folders.ts";
import { fenceOf, type Job, type RunSetup } from "../model/job.ts";
import type { LaneRole } from "../model/protocol.ts";
import { isLoss, Lane, type LaneLoss } from "./lane.ts";
import type { RepoWatch } from "./repo_watch.ts";
import { makeRunDir } from "./run_dir.ts";

/** A lane that hangs as it starts has done nothing yet. So it is replaced soon, and its successors get longer. */
const START_SECONDS = { first: 10, later: 60 } as const;

const openPools = new Set<LanePool>();

/** Kills every lane and all below it, and removes their folders. For an exit that cannot wait. */
export function killAllLanes(): void {
  for (const pool of openPools) pool.kill();
}

function startFailure({ wasStuck, exit, stderr }: LaneLoss): Refusal {
  return shortageIn(stderr) ?? new Refusal(
    `a test process could not start (${wasStuck ? "it timed out" : exit})${stderr && `:\n${stderr}`}`,
    "check that Deno 2.9 or later runs here, and that TMPDIR is writable",
  );
}

/** The lanes of one run. It starts them as they are needed, and replaces those that are used up. */
export class LanePool implements AsyncDisposable {
  /** Why the lanes have no kernel guard. Known once one has been used. */
  noKernelGuard?: string;
  /** Called once, when that is known to be so. */
  onNoKernelGuard?: (reason: string) => void;
  /** There once a lane was to have a fence, and has no kernel guard to hold it. */
  repoWatch?: RepoWatch;
  /** Hears what the user should know of the fence, and that belongs to no test. */
  onFenceWarning?: (message: string) => void;
  readonly #warnings = new Set<string>();
  readonly #all = new Set<Lane>();
  readonly #unconfigured: Lane[] = [];
  readonly #idle = { fenced: [] as Lane[], open: [] as Lane[] };
  readonly #runDir = makeRunDir();
  #setup?: RunSetup;
  #hooksFolder?: string;
  #serial = 0;
  #startSeconds: number = START_SECONDS.first;
  /** How many more crowded lanes may be replaced. */
  #spareLanes = navigator.hardwareConcurrency + 1;

  constructor(private readonly role: LaneRole = "test") {
    openPools.add(this);
  }

  /** What the lanes are told. It must be set before one is used. */
  get setup(): RunSetup {
    if (!this.#setup) throw new Error("the lane pool has no setup yet");
    return this.#setup;
  }

  set setup(setup: RunSetup) {
    this.#setup = setup;
  }

  /** Starts lanes until there are this many, so that they boot while the coordinator does other work. */
  warmUp(lanes: number): void {
    while (this.#all.size < lanes) this.#unconfigured.push(this.#start());
  }

  /** A new path for a test's folder. Paths are of one length, since a tool's output may depend on that. */
  newFolder(): string {
    return `${this.#runDir}/t${String(++this.#serial).padStart(6, "0")}`;
  }

  #start(): Lane {
    const lane = new Lane(this.role, `${this.#runDir}/lane${++this.#serial}`);
    this.#all.add(lane);
    return lane;
  }

  async #configure(lane: Lane, isFenced: boolean): Promise<void> {
    const { noKernelGuard } = this;
    if (isFenced) this.#hooksFolder ??= hooksFolder(this.setup.repoRoot);
    const own = { laneDir: lane.laneDir, coordinatorPid: Deno.pid, isFenced, noKernelGuard };
    const seconds = this.#startSeconds;
    const ready = await lane.configure({ ...this.setup, ...own, hooksFolder: this.#hooksFolder }, seconds);
    if (isLoss(ready)) {
      if (!ready.wasStuck || seconds === START_SECONDS.later) throw startFailure(ready);
      this.#startSeconds = START_SECONDS.later;
      return;
    }
    // Its successor finds Deno's cache filled, unless that cannot be written.
    if (ready.isCrowded && this.#spareLanes-- > 0) lane.isUsable = false;

    const reason = noKernelGuard ?? ready.noKernelGuard;
    if (reason === undefined || this.role === "supervisor") return;

    const { mode } = this.setup.config.safety;
    if (mode === "kernel") {
      throw new Refusal(
        `safety.mode is "kernel", but the kernel guard is not available: ${reason}`,
        `run on Linux with seccomp allowed, or accept the weaker guard with mode = "auto"`,
      );
    }
    if (this.noKernelGuard === undefined) this.onNoKernelGuard?.(reason);
    this.noKernelGuard = reason;
    // A failed try at the filter leaves no_new_privs set for good, under which sudo cannot work.
    const hasTried = noKernelGuard === undefined && mode === "auto" && Deno.build.os === "linux";
    if (hasTried) lane.isUsable = false;
    if (isFenced) await this.#watchRepo(reason);
  }

  async #watchRepo(reason: string): Promise<void> {
    const { RepoWatch } = await import("./repo_watch.ts");
    this.repoWatch ??= new RepoWatch(this.setup);
    this.warnOfFence(`the fence cannot block, and only checks the repo afterwards: ${reason}`);
  }

  /** Passes a warning on, unless one with the same first line has been. */
  warnOfFence(message: string): void {
    const [headline] = message.split("\n");
    if (!this.#warnings.has(headline)) this.onFenceWarning?.(message);
    this.#warnings.add(headline);
  }

  /** Lends out a lane, with a fence if `job` or else the run has one. The one that came back last goes first. */
  async use<T>(work: (lane: Lane) => Promise<T>, job?: Job): Promise<T> {
    const isFenced = fenceOf(job, this.setup).mode !== "off";
    const idle = this.#idle[isFenced ? "fenced" : "open"];
    const known = idle.pop();
    if (known && !known.isUsable) return await this.use(work, job);
    const lane = known ?? this.#unconfigured.shift() ?? this.#start();
    try {
      if (!known) await this.#configure(lane, isFenced);
      return lane.isUsable ? await work(lane) : await this.use(work, job);
    } catch (error) {
      lane.isUsable = false;
      throw error;
    } finally {
      if (lane.isUsable) idle.push(lane);
      else await this.#retire(lane);
    }
  }

  async #retire(lane: Lane): Promise<void> {
    await lane.close();
    this.#all.delete(lane);
    // Only a lane that was lost leaves such a list.
    if (isFile(`${lane.laneDir}/temporary`)) (await import("../fence/temporary.ts")).removeTemporary(lane.laneDir);
    attempt(() => removeTree(lane.laneDir));
  }

  /** Cuts every running job short. */
  interrupt(): void {
    for (const lane of this.#all) lane.interrupt();
  }

  kill(): void {
    for (const lane of this.#all) lane.kill();
    this.#removeRunDir();
  }

  #removeRunDir(): void {
    attempt(() => this.#setup?.keepScratch ? Deno.removeSync(this.#runDir) : removeTree(this.#runDir));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#all].map((lane) => this.#retire(lane)));
    this.#removeRunDir();
    openPools.delete(this);
  }
}
