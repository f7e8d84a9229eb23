import { attempt, removeTree } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { count } from "../base/text.ts";
import { breachNote } from "../fence/breaches.ts";
import { Secrets } from "../isolation/secrets.ts";
import { TestLog } from "../isolation/test_log.ts";
import { type Job, type Outcome, passedVariables, timeoutOf } from "../model/job.ts";
import { INTERRUPTED, leakProblem, outputCapProblem } from "../model/problems.ts";
import { isLoss, type Lane, type LaneLoss } from "./lane.ts";
import type { LanePool } from "./pool.ts";

/** How to follow and stop an execution. */
interface Supervision {
  /** Once aborted, a job that has not begun does not begin. Running ones are stopped through their pool. */
  signal?: AbortSignal;
  onActivity?(text: string): void;
}

/** Why a lane was lost, as a test's problem. */
export function lossProblem(loss: LaneLoss, seconds: number): Problem {
  const { step, stepList, isInCleanupFunction } = loss.teardown;
  if (loss.wasStuck) {
    const summary = isInCleanupFunction ? `${step} outran its deadline` : `timed out after ${seconds}s`;
    const fix = "look for an endless loop or a blocking call in the test's own code";
    return {
      kind: "timeout",
      step,
      stepList,
      summary: `test code ${summary} without yielding, so its process was killed`,
      fix,
    };
  }
  return {
    kind: "error",
    step,
    stepList,
    summary: `the test's process ended before the test did: ${loss.exit}`,
    stderr: loss.stderr,
    fix: loss.hasExitCode
      ? "test code must not call Deno.exit or process.exit; throw to fail, return to pass"
      : "look for a tool that signals its parent, or for a lack of memory",
  };
}

function problemsOfLoss(loss: LaneLoss, seconds: number, interrupted: boolean): Problem[] {
  const { problems, cleanupFunctions } = loss.teardown;
  const verb = cleanupFunctions > 1 ? "are" : "is";
  const lost: Problem = {
    kind: "error",
    summary: `${count(cleanupFunctions, "ctx.cleanup function")} could not run, and ${verb} lost`,
    fix: "undo by hand what they would have; cleanupPaths and agent probes do survive such an end",
  };
  return [
    ...problems,
    interrupted ? INTERRUPTED : lossProblem(loss, seconds),
    ...loss.violations,
    ...loss.leftovers.length > 0 ? [leakProblem(loss.leftovers)] : [],
    ...cleanupFunctions > 0 ? [lost] : [],
  ];
}

/** Has another lane deal with the probes, cleanup paths and folders of a test whose lane was lost. */
async function finishTeardown(pool: LanePool, job: Job, loss: LaneLoss): Promise<Problem[]> {
  const { teardown } = loss;
  const hasSharedCleanup = job.kind === "test" && job.sharedCleanup !== undefined;
  if (teardown.probes.length === 0 && teardown.cleanupPaths.length === 0 && !hasSharedCleanup) {
    const isKept = pool.setup.keepScratch || (job.kind === "test" && job.keepsFolder);
    if (!isKept) attempt(() => removeTree(job.folder));
    return [];
  }

  const outcome = await pool.use((lane) => lane.run({ type: "run", job, teardown }, timeoutOf(job, pool.setup)), job);
  if (!isLoss(outcome)) return outcome.problems;
  const fix = "check by hand for what its cleanup paths and probes name";
  return [{ kind: "error", summary: `the test's teardown failed as well: ${outcome.exit}`, fix }];
}

/** Logs what reaches a lane's own stdout and stderr, under the same cap as other output. */
class RawOutput implements Disposable {
  bytesLeft: number;
  #log?: TestLog;
  #sink?: (chunk: Uint8Array) => void;

  constructor(private readonly job: Job, private readonly pool: LanePool) {
    this.bytesLeft = pool.setup.config.suite.maxOutputMb * 1024 * 1024;
  }

  write(chunk: Uint8Array, lane: Lane): void {
    if (this.bytesLeft < 0) return;
    this.bytesLeft -= chunk.length;
    if (this.bytesLeft < 0) return lane.interrupt();

    this.#log ??= new TestLog(this.job.logPath, undefined, new Secrets(passedVariables(this.job, this.pool.setup)));
    this.#sink ??= this.#log.stream();
    this.#sink(chunk);
  }

  [Symbol.dispose](): void {
    this.#sink?.(new Uint8Array());
    this.#log?.[Symbol.dispose]();
  }
}

/** Runs one test in a lane. However that goes, the test has been torn down when this resolves. */
export async function execute(
  pool: LanePool,
  job: Job,
  { signal, onActivity }: Supervision = {},
): Promise<Outcome> {
  const seconds = timeoutOf(job, pool.setup);
  using raw = new RawOutput(job, pool);
  let checkRepo: ((outcome: Outcome) => void) | undefined;
  const result = await pool.use<Outcome | LaneLoss>((lane) => {
    if (signal?.aborted) return Promise.resolve({ problems: [INTERRUPTED] });
    checkRepo = pool.repoWatch?.begin(job);
    return lane.run({ type: "run", job }, seconds, { onActivity, onRawOutput: (chunk) => raw.write(chunk, lane) });
  }, job);

  const overflowed = raw.bytesLeft < 0;
  let outcome: Outcome;
  if (isLoss(result)) {
    const secrets = new Secrets(passedVariables(job, pool.setup));
    const problems = problemsOfLoss(result, seconds, overflowed || (signal?.aborted ?? false));
    outcome = {
      problems: [...problems.map((problem) => secrets.hideIn(problem)), ...await finishTeardown(pool, job, result)],
    };
  } else outcome = result;

  checkRepo?.(outcome);
  // A test's are notes on its result, but a bare command has none.
  if (job.kind === "command") outcome.notedBreaches?.forEach((breach) => pool.warnOfFence(breachNote(breach)));

  if (!overflowed) return outcome;
  const others = outcome.problems.filter(({ isInterruption }) => !isInterruption);
  return { ...outcome, problems: [outputCapProblem(pool.setup.config.suite.maxOutputMb), ...others] };
}
