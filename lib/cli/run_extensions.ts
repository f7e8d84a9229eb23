import type { Comparer } from "../parity/compare.ts";
import type { RunRequest } from "../suite/run.ts";
import type { Extensions } from "../suite/unit_runner.ts";
import type { TestSweeper } from "../sweep/coordinator/in_tests.ts";
import { wholeNumber } from "./flag_values.ts";
import type { RunArguments } from "./run_flags.ts";

/** Joins parity and the sweep to a run. Each is loaded only when a test needs it. */
export class RunExtensions implements AsyncDisposable {
  readonly #sweepFlags: { only?: string; maxPoints?: number };
  readonly #inputFlags: { input?: string; mutationSeed: number };
  #sweeper?: Promise<TestSweeper>;

  constructor(flags: RunArguments["flags"]) {
    const mutationSeed = wholeNumber("--mutation-seed", flags["mutation-seed"], 0) ?? 1;
    this.#inputFlags = { input: flags.input, mutationSeed };
    this.#sweepFlags = { only: flags.only, maxPoints: wholeNumber("--max-points", flags["max-points"], 1) };
  }

  attachTo(request: Omit<RunRequest, "extensions">): RunRequest {
    const { project, pool, jobs, signal, emit } = request;
    let comparer: Comparer | undefined;
    const extensions: Extensions = {
      prepare: async (all) => {
        if (this.#inputFlags.input === undefined && !all.some(({ meta }) => meta.compare)) return all;

        const { Comparer } = await import("../parity/compare.ts");
        const updatesSnapshots = pool.setup.updateSnapshots ?? false;
        const terms = {
          ...this.#inputFlags,
          cwd: request.narrowing.cwd,
          repoRoot: project.repoRoot,
          signal,
          updatesSnapshots,
        };
        comparer = new Comparer(project, terms, emit);
        return comparer.prepare(all);
      },
      compare: (finished, runTrial) => comparer!.compare(finished, runTrial),
      sweep: async (...args) => {
        this.#sweeper ??= import("../sweep/coordinator/in_tests.ts")
          .then(({ TestSweeper }) => new TestSweeper(pool.setup, { jobs, signal, ...this.#sweepFlags }));
        return (await this.#sweeper).sweep(...args);
      },
    };
    return { ...request, extensions };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (await this.#sweeper)?.[Symbol.asyncDispose]();
  }
}
