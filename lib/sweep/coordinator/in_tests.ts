import { Refusal } from "../../base/errors.ts";
import type { Problem } from "../../base/problem.ts";
import { count, shellWord } from "../../base/text.ts";
import type { RunSetup } from "../../model/job.ts";
import { INTERRUPTED } from "../../model/problems.ts";
import { LanePool } from "../../pool/pool.ts";
import type { Addition, Extensions } from "../../suite/unit_runner.ts";
import type { Finding } from "./judging/findings.ts";
import { DEFAULT_MAX_POINTS, type SweepPlan } from "./plan.ts";
import { adviceFor, excerptOf, headlineOf } from "./reports/wording.ts";
import { sweep } from "./sweep.ts";

function problemOf(finding: Finding): Problem {
  const { kind, id, severity, paths, run, blocked, kept, problem } = finding;
  const details = [
    `severity: ${severity}`,
    ...paths.length > 0 ? [`paths: ${paths.join(", ")}`] : [],
    ...blocked ? [excerptOf(blocked.stderr || blocked.stdout)] : [],
    ...problem?.details ? [problem.details] : [],
    ...kept === undefined ? [] : [`kept ${kept}`],
  ];
  return {
    stdout: excerptOf(run?.stdout),
    stderr: excerptOf(run?.stderr),
    ...problem,
    details: details.join("\n"),
    kind: kind === problem?.kind && kind !== "error" ? problem.kind : "fault",
    summary: `${kind}: ${headlineOf(finding)}`,
    fix: `${adviceFor(finding)}; to replay it, add --only ${shellWord(id)} to the rerun command`,
  };
}

/** Sweeps the steps with faults of one run, one test at a time, since each sweep uses all the cores. */
export class TestSweeper implements AsyncDisposable {
  readonly #pool = new LanePool("sweep");
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    setup: RunSetup,
    private readonly terms: Pick<SweepPlan, "jobs" | "signal" | "only"> & { maxPoints?: number },
  ) {
    this.#pool.setup = { ...setup, updateSnapshots: false, trace: false };
    terms.signal.addEventListener("abort", () => this.#pool.interrupt());
  }

  readonly sweep: Extensions["sweep"] = (...args) => {
    const done = this.#queue.then(() => this.#sweepNow(...args));
    this.#queue = done.catch(() => {});
    return done;
  };

  async #sweepNow(...[request, jobIn, onActivity]: Parameters<Extensions["sweep"]>): Promise<Addition> {
    const { step, command, faults, accept } = request;
    const { jobs, signal, only, maxPoints = DEFAULT_MAX_POINTS } = this.terms;
    const pool = this.#pool;
    try {
      const { points, findings, notes } = await sweep({
        pool,
        jobIn,
        program: "the command",
        faults,
        accept,
        maxPoints,
        only,
        jobs: jobIn(pool.newFolder()).meta.exclusive ? 1 : jobs,
        signal,
        onProgress: (done, total) => onActivity(`sweep ${done}/${total}`),
      });
      const problems = findings.map((finding) => ({ step, command, ...problemOf(finding) }));
      return { problems, notes: [`swept ${count(points, "point")}`, ...notes] };
    } catch (error) {
      if (signal.aborted) return { problems: [INTERRUPTED] };
      if (!(error instanceof Refusal)) throw error;
      const [summary, ...details] = error.message.replaceAll("\n  | ", "\n").split("\n");
      return { problems: [{ kind: "fault", summary, step, command, details: details.join("\n"), fix: error.fix }] };
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#pool[Symbol.asyncDispose]();
  }
}
