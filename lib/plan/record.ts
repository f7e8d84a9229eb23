import { messageOf, Refusal } from "../base/errors.ts";
import { type Problem, TestFailure } from "../base/problem.ts";
import { clip, stripEscapes } from "../base/text.ts";
import { emptyEstate, type Estate, type Observation, type Outcome, type TranscriptEntry } from "./job.ts";
import type { Secrets } from "./secrets.ts";
import type { TestLog } from "./test_log.ts";
import { UnsetFields } from "./unset.ts";

/** Thrown by `ctx.skip` to leave the test's code. */
export class Skipped extends Error {}

const OWN_CODE = new URL("..", import.meta.url).href;
const MOST_PROBLEMS = 50;

/** The frames of a stack that are the test's, not badguys's or the runtime's. */
function framesOf(error: unknown): string[] {
  const lines = error instanceof Error ? stripEscapes(error.stack ?? "").split("\n") : [];
  const frames = lines.filter((line) => /^\s+at .*file:/.test(line) && !line.includes(OWN_CODE));
  return [...new Set(frames)].slice(0, 8).map((line) => line.trim());
}

/** What lies behind an error that only wraps others. */
function causesOf(error: unknown): string[] {
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [];
  const cause = error instanceof Error ? error.cause : undefined;
  return [...causes, ...cause === undefined ? [] : [cause]].slice(0, 5)
    .map((inner) => `caused by: ${clip(stripEscapes(messageOf(inner)), 500)}`);
}

/** Anything thrown, as the reason for a failure. `origin` names the code that threw it. */
export function problemFrom(error: unknown, origin = "test code"): Problem {
  if (error instanceof TestFailure) return error.problem;
  if (error instanceof Refusal) {
    const [summary, ...rest] = error.message.split("\n");
    return { kind: "error", summary, details: rest.join("\n"), fix: error.fix };
  }
  // From another copy of the class, as when a test imports testutil from the npm package.
  if (error instanceof Error && "problem" in error && /^(?:TestFailure|Prohibited)/.test(error.name)) {
    return error.problem as Problem;
  }
  const isAssertion = error instanceof Error && error.name === "AssertionError";
  const [first, ...rest] = clip(stripEscapes(messageOf(error)).trim(), 4000).split("\n");
  return {
    kind: isAssertion ? "assertion" : "error",
    summary: isAssertion ? first : `${origin} threw ${error instanceof Error ? `${error.name}: ` : ""}${first}`,
    details: [...rest, ...causesOf(error), ...framesOf(error)].join("\n").trim(),
    fix: isAssertion
      ? "if the tool is right, change the assertion; otherwise this is a bug in the tool"
      : "mend what the error names, in the test or in the tool",
  };
}

/** All that is noted about one execution of a test. */
export class TestRecord {
  readonly estate: Estate = emptyEstate();
  readonly observations: Observation[] = [];
  readonly snapshotsWritten: string[] = [];
  /** The parts of the outcome that steps fill in. */
  readonly extras: Pick<Outcome, "skipReason" | "sweep" | "injected" | "usedTarget"> = {};
  readonly unset: UnsetFields = new UnsetFields();
  stepNumber = 0;
  readonly #transcript?: TranscriptEntry[];

  constructor(
    private readonly log: TestLog,
    private readonly secrets: Secrets,
    keepTranscript: boolean,
    /** Sends the estate to the coordinator. Call it after a change that a rescue would need. */
    readonly saveEstate: () => void,
  ) {
    if (keepTranscript) this.#transcript = [];
  }

  get problems(): readonly Problem[] {
    return this.estate.problems;
  }

  /** Adds a line to the log and the transcript. */
  note(text: string, detail?: () => string): void {
    this.log.line(text);
    if (!this.#transcript || this.#transcript.length >= 1000) return;
    const { secrets } = this;
    this.#transcript.push({ text: clip(secrets.hide(text), 2000), detail: detail && secrets.hideInExcerpt(detail()) });
  }

  /** Fails the test. The same problem, once recorded and then also thrown, counts once. */
  add(...problems: Problem[]): void {
    for (const raw of problems) {
      const problem = this.secrets.hideIn({ step: this.estate.step, ...this.unset.explain(raw) });
      const isKnown = this.problems.some((known) => known.kind === problem.kind && known.summary === problem.summary);
      if (!isKnown && this.problems.length < MOST_PROBLEMS) this.estate.problems.push(problem);
    }
    if (problems.length > 0) this.saveEstate();
  }

  /** Fails the test with whatever was thrown, unless that was a skip. */
  addError(error: unknown, origin?: string): void {
    if (!(error instanceof Skipped)) this.add(problemFrom(error, origin));
  }

  outcome(): Outcome {
    return {
      problems: this.estate.problems,
      ...this.extras,
      observations: this.observations,
      transcript: this.#transcript,
      snapshotsWritten: this.snapshotsWritten,
    };
  }
}
