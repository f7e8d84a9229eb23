import type { RunRequest } from "../suite/run.ts";
import type { Extensions } from "../suite/unit_runner.ts";
import type { TestSweeper } from "../sweep/coordinator/in_tests.ts";
import { wholeNumber } from "./flag_values.ts";
import type { RunArguments } from "./run_flags.ts";

/** Joins parity and the sweep to a run. Each is loaded only when a test needs it. */
export class RunExtensions implements AsyncDisposable {
  readonly #sweepFlags: { only?: string; maxPoints?: number };
  #sweeper?: Promise<TestSweeper>;

  constructor(flags: RunArguments["flags"]) {
    this.#sweepFlags = { only: flags.only, maxPoints: wholeNumber("--max-points", flags["max-points"], 1) };
  }

  attachTo(request: Omit<RunRequest, "extensions">): RunRequest {
    const { pool, jobs, signal } = request;
    const extensions: Extensions = {
      prepare: (all) => Promise.resolve(all),
      compare: async (finished) => (await import("../parity/compare.ts")).compareTargets(finished),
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
