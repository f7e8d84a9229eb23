// Has lanes run the swept command: cleanly, or with a fault.
import { Refusal } from "../../base/errors.ts";
import { attempt, removeTree } from "../../base/files.ts";
import { type GlobMatcher, pathMatcher } from "../../base/glob.ts";
import type { Problem } from "../../base/problem.ts";
import { indent } from "../../base/text.ts";
import { breachNote } from "../../fence/breaches.ts";
import { timeoutOf, withTimeout } from "../../model/job.ts";
import { execute } from "../../pool/execute.ts";
import { describeExit } from "../../process/command.ts";
import type { Point, Survey } from "../points.ts";
import type { Ending, RecoveryStep, SweptRun, SweptRunInput } from "../swept_run.ts";
import type { PointResult } from "./judging/point_result.ts";
import type { SweepPlan } from "./plan.ts";

/** A run hangs once it takes this many times as long as a clean one, but never before the floor. */
const HANG_FACTOR = 10;
const HANG_FLOOR_SECONDS = 5;

/** A run with its recovery is at most this many commands. */
const MOST_COMMANDS = 4;

const OUTPUT_UNCHECKED: Problem = {
  kind: "error",
  summary: "its output could not be checked: with both streams on one pipe, the run went another way",
  fix: "check stdout and stderr in place of output",
};

/** How to run a point. */
interface PointOptions {
  recovers?: boolean;
  /** The run's folder, which then outlives it if the pool keeps scratch. */
  keepIn?: string;
}

/** Whether the command came to the point. A test that failed before the command counts, so that this is reported. */
export function wasReached({ point, run, problems }: PointResult): boolean {
  return run ? !point.place || run.hit !== undefined : problems.length > 0;
}

function refuseClean(what: string, fix: string, ending?: Ending): never {
  const output = ending?.stderr.trimEnd().split("\n").slice(-12).join("\n");
  throw new Refusal(`the clean run must pass, but ${what}${output ? `\n${indent(output, "  | ")}` : ""}`, fix);
}

function describeFailure({ exit }: Ending): string {
  return exit ? `failed: ${describeExit(exit)}` : "timed out";
}

function fixForFailure({ exit }: Ending): string {
  const fix = "make it succeed in a fresh scratch folder, which holds only the fixture";
  if (!exit?.code) return fix;
  // Every other code is passed on, so that a crash still shows.
  const wrapper = `sh -c '"$@"; c=$?; [ $c = ${exit.code} ] || exit $c' sh COMMAND...`;
  return `${fix}; or, if exit code ${exit.code} is its success, sweep it as: ${wrapper}`;
}

/** The runs of one sweep. */
export class Runs {
  /** The clean runs so far. */
  readonly clean: SweptRun[] = [];
  /** Known once two clean runs have been compared. */
  survey: Survey = { places: [], steadySubjects: [] };
  /** What a fence in `report` mode let through. */
  readonly breachNotes: Set<string> = new Set();
  readonly #isIgnored: GlobMatcher;

  constructor(private readonly plan: SweepPlan) {
    this.#isIgnored = pathMatcher(plan.ignore ?? []);
  }

  get #limitSeconds(): number {
    const longest = this.clean.flatMap(({ seconds, recovery }) => [seconds, ...recovery.map((step) => step.seconds)]);
    return Math.max(HANG_FLOOR_SECONDS, HANG_FACTOR * Math.max(...longest));
  }

  async #run(own: Partial<SweptRunInput>, keepIn?: string): Promise<Omit<PointResult, "point">> {
    const { pool, signal, home, commands } = this.plan;
    const { suite, safety } = pool.setup.config;
    const input: SweptRunInput = { steadySubjects: this.survey.steadySubjects, home, commands, ...own };
    const job = this.plan.jobIn(keepIn ?? pool.newFolder());

    // Waiting out a hang or a leak must not use up the test's own time.
    const patience = input.limitSeconds ? input.limitSeconds + safety.leakGraceSeconds + 2 * suite.killGraceSeconds : 0;
    const patient = withTimeout(job, timeoutOf(job, pool.setup) + patience * (input.recovers ? MOST_COMMANDS : 1));
    const { problems, extensionOutput, notedBreaches = [] } = await execute(
      pool,
      { ...patient, extensionInput: input },
      { signal },
    );

    if (pool.setup.keepScratch && (keepIn === undefined || signal.aborted)) attempt(() => removeTree(job.folder));
    signal.throwIfAborted();

    // For a command that is no test, the pool has told of them already.
    if (job.kind === "test") notedBreaches.forEach((breach) => this.breachNotes.add(breachNote(breach)));

    const run = extensionOutput as SweptRun | undefined;
    for (const step of run ? [run, ...run.recovery] : []) {
      step.changes = step.changes.filter(([path]) => !this.#isIgnored(path));
    }
    if (run?.overflowed) {
      throw new Refusal("the command does too much to keep track of", "sweep it on a smaller fixture");
    }
    return { run, problems };
  }

  /** Adds a clean run. Throws a Refusal unless it passes. */
  async addClean(): Promise<void> {
    const { run, problems } = await this.#run({});

    if (run && run.exit?.code !== 0) {
      refuseClean(`${this.plan.program} ${describeFailure(run)}`, fixForFailure(run), run);
    }
    const problem = problems.at(0) ?? run?.leak;
    if (problem) {
      const where = run && problem.step ? ` at step ${problem.step}` : "";
      refuseClean(`${problem.kind}${where}: ${problem.summary}`, problem.fix, run);
    }
    if (!run) refuseClean("it never came to the step with faults", "make the test do the same on every run");

    const [check] = run.recovery;
    if (check && check.exit?.code !== 0) {
      refuseClean(`the check ${describeFailure(check)}`, "write a check that exits 0 after a clean run", check);
    }
    this.clean.push(run);
  }

  /** What the command does when it is run in what a clean run left. */
  async secondRun(): Promise<RecoveryStep | undefined> {
    const { run } = await this.#run({ recovers: true, limitSeconds: this.#limitSeconds });
    return run?.recovery[0];
  }

  /** Runs the command with a fault. */
  async at(point: Point, { recovers, keepIn }: PointOptions = {}): Promise<PointResult> {
    const result = await this.#reach(point, { recovers }, keepIn);
    if (!result.run?.needsMergedRun || !wasReached(result)) return result;

    // A run is judged by its streams apart, so it takes another to see them in the order written.
    const merged = await this.#reach(point, { mergesOutput: true });
    const isAlike = wasReached(merged) && merged.run?.exit?.code === result.run.exit?.code;
    const known = new Set(result.problems.map(({ step }) => step));
    const problems = isAlike ? merged.problems.filter(({ step }) => !known.has(step)) : [OUTPUT_UNCHECKED];
    return { ...result, problems: [...result.problems, ...problems] };
  }

  async #reach(point: Point, own: Partial<SweptRunInput>, keepIn?: string): Promise<PointResult> {
    const input = { ...own, limitSeconds: this.#limitSeconds };
    const first = { point, ...await this.#run({ ...input, point }, keepIn) };
    if (!point.place || wasReached(first) || first.run?.obstacle) return first;

    // The file's name only looked steady, as one made from the time does. Count the calls on all files instead.
    const { operation } = point.place;
    const nth = this.survey.places.filter((place) => place.operation === operation).indexOf(point.place) + 1;
    if (keepIn !== undefined) attempt(() => removeTree(keepIn));
    return { point, ...await this.#run({ ...input, point: { ...point, place: { operation, nth } } }, keepIn) };
  }
}
