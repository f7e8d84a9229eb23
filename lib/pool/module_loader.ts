import type { LoadOutcome } from "../model/job.ts";
import { lossProblem } from "./execute.ts";
import { isLoss, type Lane } from "./lane.ts";
import type { LanePool } from "./pool.ts";

/** Deno copies its module graph for each `import()`, so files go quicker in batches, and about this size is best. */
export const BATCH_SIZE = 50;

/**
 * For the same reason, and because a module can never be unloaded, a lane that holds this many is replaced. That keeps
 * it below 180 MB. Fewer would cost time, since a new lane's code runs slowly at first.
 */
const MOST_MODULES = 1400;

/** The problems of a batch, without those that only say that it took too long. Each file is then timed by itself. */
export function withoutSlowness(problems: LoadOutcome["problems"]): LoadOutcome["problems"] {
  if (!problems.some(({ kind }) => kind === "timeout")) return problems;
  return problems.filter(({ kind }) => kind !== "timeout" && kind !== "leak");
}

/** Imports test files into lanes, and knows which lane holds which. */
export class ModuleLoader {
  readonly #held = new WeakMap<Lane, Set<string>>();

  /** Whether a batch has run out of time. Its files may each be within theirs. */
  #isSlow = false;

  /** The files of batches that used up their lane. Trying again would cost a lane for each of their tests. */
  readonly #loadsAlone = new Set<string>();

  constructor(private readonly pool: LanePool, private readonly signal: AbortSignal) {}

  /** Imports files into a lane that has room. */
  async load(files: readonly string[]): Promise<LoadOutcome> {
    return await this.pool.use((lane) => this.#loadInto(lane, files)) ?? await this.load(files);
  }

  /** Makes the lane that is next in line hold a file, by importing a batch of those that are to run next. */
  async preload(file: string, upcoming: () => readonly string[]): Promise<LoadOutcome["problems"]> {
    if (this.#isSlow || this.#loadsAlone.has(file)) return [];
    const outcome = await this.pool.use(async (lane) => {
      const held = this.#held.get(lane);
      if (held?.has(file)) return { problems: [] };

      const batch = upcoming().filter((one) => !held?.has(one));
      const loaded = await this.#loadInto(lane, batch);
      if (loaded && !lane.isUsable) batch.forEach((one) => this.#loadsAlone.add(one));
      return loaded;
    });
    return outcome ? withoutSlowness(outcome.problems) : await this.preload(file, upcoming);
  }

  /** Resolves to undefined, and has the lane retired, if it is full. */
  async #loadInto(lane: Lane, files: readonly string[]): Promise<LoadOutcome | undefined> {
    const { pool, signal } = this;
    signal.throwIfAborted();
    const held = this.#held.get(lane) ?? new Set();
    if (held.size >= MOST_MODULES) {
      lane.isUsable = false;
      return undefined;
    }

    this.#held.set(lane, held);
    for (const file of files) held.add(file);
    const timeoutSeconds = Math.ceil(
      Math.min(Math.max(pool.setup.config.suite.timeoutSeconds, 5), 20) + (files.length - 1) / 25,
    );
    const outcome = await lane.run(
      { type: "load", job: { files, folder: pool.newFolder(), timeoutSeconds } },
      timeoutSeconds,
    );
    signal.throwIfAborted();
    const result = isLoss(outcome)
      ? { declarations: [], problems: [lossProblem(outcome, timeoutSeconds), ...outcome.violations] }
      : outcome;
    this.#isSlow ||= result.problems.some(({ kind }) => kind === "timeout");
    return result;
  }
}
