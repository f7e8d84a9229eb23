// Runs the `once` steps of set-up files: each list at most once in a run, when the first test needs it.
import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { attempt, displayPath, removeTree } from "../base/files.ts";
import type { AppliedSetup } from "../formats/setup/apply.ts";
import type { Variant } from "../formats/variants.ts";
import { makeSeed } from "../isolation/seed.ts";
import type { Outcome, Seed, TestJob } from "../model/job.ts";
import { execute } from "../pool/execute.ts";
import type { LanePool } from "../pool/pool.ts";
import type { Evidence } from "./evidence.ts";

/** A seed, or the outcome that all the tests which need it get in its place. */
type Preparation = { seed?: Seed; outcome?: Outcome };

/** The `once` steps of one run. */
export class OnceRuns {
  readonly #pending = new Map<string, Promise<Preparation>>();
  readonly #seeds = new Map<string, Seed | undefined>();

  constructor(
    private readonly pool: LanePool,
    private readonly logFolder: string,
    private readonly evidence: Evidence,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs what a test needs. If that fails or skips, returns the outcome that the test then has. */
  async prepare(variant: Variant): Promise<Outcome | undefined> {
    const { outcome } = await this.#prepare(variant.setups ?? [], variant);
    return outcome && structuredClone(outcome);
  }

  /** What the job of a prepared test needs from its set-up files. */
  jobFields({ setups }: Variant): Pick<TestJob, "setups" | "seed"> {
    const last = setups?.findLast(({ hasOnce }) => hasOnce);
    return {
      setups: setups?.map(({ parsed }) => ({ ...parsed, once: undefined })),
      seed: last && this.#seeds.get(last.key),
    };
  }

  #prepare(setups: readonly AppliedSetup[], variant: Variant): Promise<Preparation> {
    const chain = setups.slice(0, setups.findLastIndex(({ hasOnce }) => hasOnce) + 1);
    const key = chain.at(-1)?.key;
    if (key === undefined) return Promise.resolve({});

    if (!this.#pending.has(key)) this.#pending.set(key, this.#run(chain, variant));
    return this.#pending.get(key)!;
  }

  async #run(chain: readonly AppliedSetup[], variant: Variant): Promise<Preparation> {
    const { pool, signal } = this;
    const outer = await this.#prepare(chain.slice(0, -1), variant);
    if (outer.outcome) return outer;

    const { key, name, meta, parsed: { file }, dependsOnTarget } = chain.at(-1)!;
    const target = dependsOnTarget ? variant.target : undefined;
    const job: TestJob = {
      kind: "test",
      name,
      file,
      // Not the suite's workdir: steps that are to fill scratch, such as `git commit`, would run in the user's repo.
      meta: { ...meta, workdir: meta.workdir ?? "scratch" },
      target,
      folder: pool.newFolder(),
      logPath: join(this.logFolder, `${name}.log`),
      plan: { steps: [] },
      setups: chain.map(({ parsed }) => parsed),
      seed: outer.seed,
      isOnce: true,
      keepsFolder: "always",
    };

    const { problems, skipReason, captured = {} } = await execute(pool, job, { signal });
    try {
      if (problems.length === 0 && skipReason === undefined) {
        const seed = { ...makeSeed(job.folder), captured, setupCount: chain.length };
        this.#seeds.set(key, seed);
        return { seed };
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push({ kind: "error", summary: error.message, fix: error.fix });
    }

    const kept = problems.length > 0 ? this.evidence.keep(name, job.folder) : undefined;
    if (!pool.setup.keepScratch) attempt(() => removeTree(job.folder));
    const show = (path: string): string => displayPath(path, pool.setup.repoRoot);
    const pointers = [`the log of these steps is ${show(job.logPath!)}`, ...kept?.notes ?? []];
    if (kept?.path) pointers.push(`what they left is kept in ${show(kept.path)}`);

    const placed = problems.map((problem) => ({
      ...problem,
      step: problem.step ?? `once in ${show(file)}`,
      stepList: "once",
      fix: [problem.fix, ...pointers].join("\n"),
    }));
    return { outcome: { problems: placed, skipReason } };
  }
}
