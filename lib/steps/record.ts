import type { Problem } from "../base/problem.ts";
import { clip } from "../base/text.ts";
import type { Secrets } from "../isolation/secrets.ts";
import type { TestLog } from "../isolation/test_log.ts";
import {
  emptyTeardownState,
  type Observation,
  type Outcome,
  type TeardownState,
  type TraceEntry,
} from "../model/job.ts";
import type { StepSource } from "../model/plan.ts";
import { problemFrom } from "./thrown.ts";

/** Thrown by `ctx.skip` to leave the test's code. */
export class Skipped extends Error {}

const MOST_PROBLEMS = 50;

/** All that is noted about one execution of a test. */
export class TestRecord {
  readonly teardown: TeardownState = emptyTeardownState();
  readonly observations: Observation[] = [];
  readonly snapshotsWritten: string[] = [];
  /** The parts of the outcome that steps fill in. */
  readonly extras: Pick<
    Outcome,
    | "skipReason"
    | "captured"
    | "notedBreaches"
    | "hasDroppedWork"
    | "sweep"
    | "usedTarget"
    | "usedInput"
    | "finalFiles"
    | "sessionEnds"
    | "failedAt"
    | "command"
    | "extensionOutput"
    | "snapshotsUsed"
    | "rewrites"
    | "recording"
  > = {};
  /** Adds what else is known about a problem's likely cause. */
  explain: (problem: Problem) => Problem = (problem) => problem;
  stepNumber = 0;
  #stepSource?: StepSource;
  readonly #trace?: TraceEntry[];

  constructor(
    private readonly log: TestLog,
    private readonly secrets: Secrets,
    keepTrace: boolean,
    /** Sends `teardown` to the coordinator, which finishes the teardown if this lane dies. Call it after a change. */
    readonly saveTeardownState: () => void,
  ) {
    if (keepTrace) this.#trace = [];
  }

  get problems(): readonly Problem[] {
    return this.teardown.problems;
  }

  /** Charges the problems from now on to a step. */
  beginStep(number: number, label: string, source: StepSource | undefined, list?: string): void {
    this.stepNumber = number;
    this.teardown.step = label;
    this.teardown.stepList = list;
    this.#stepSource = source;
  }

  /** Charges the problems from now on to no step. */
  endSteps(): void {
    this.teardown.step = undefined;
    this.teardown.stepList = undefined;
    this.#stepSource = undefined;
  }

  /** Adds a line to the log and the trace. */
  note(text: string, detail?: () => string): void {
    this.log.line(text);
    if (!this.#trace || this.#trace.length >= 1000) return;
    const { secrets } = this;
    this.#trace.push({ text: clip(secrets.hide(text), 2000), detail: detail && secrets.hideInExcerpt(detail()) });
  }

  /** Fails the test. The same problem, once recorded and then also thrown, counts once. */
  add(...problems: Problem[]): void {
    for (const raw of problems) {
      this.extras.failedAt ??= this.#stepSource;
      const { step, stepList } = this.teardown;
      const problem = this.secrets.hideIn({ step, stepList, ...this.explain(raw) });
      const isKnown = this.problems.some((known) =>
        known.kind === problem.kind && known.stepList === problem.stepList && known.summary === problem.summary
      );
      if (!isKnown && this.problems.length < MOST_PROBLEMS) this.teardown.problems.push(problem);
    }
    if (problems.length > 0) this.saveTeardownState();
  }

  /** Fails the test with whatever was thrown, unless that was a skip. */
  addError(error: unknown, origin?: string): void {
    if (!(error instanceof Skipped)) this.add(problemFrom(error, origin));
  }

  outcome(): Outcome {
    return {
      problems: this.teardown.problems,
      ...this.extras,
      observations: this.observations,
      trace: this.#trace,
      snapshotsWritten: this.snapshotsWritten,
    };
  }
}
