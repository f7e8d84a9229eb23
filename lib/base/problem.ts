/** Why a test failed. One test can have several kinds. */
type ProblemKind =
  | "assertion"
  | "spawn_error"
  | "timeout"
  | "prohibited"
  | "breach"
  | "leak"
  | "error"
  | "unhelpful"
  | "nondeterministic"
  | "parity"
  | "fault";

/** One reason for a failure, as data that every reporter can lay out. */
export interface Problem {
  kind: ProblemKind;
  summary: string;
  step?: string;
  /** The list that the step is in, unless that is the test's plan. */
  stepList?: string;
  command?: string;
  expected?: string;
  actual?: string;
  /** A diff, a stack or a list, shown as a block. */
  details?: string;
  /** The end of the command's output. */
  stdout?: string;
  stderr?: string;
  /** Which of those two the failed check was on. */
  checked?: "stdout" | "stderr";
  /** What its terminal showed, in place of those. */
  screen?: string;
  fix: string;
  /** Marks the problem of a test that was cut short from outside, through no fault of its own. */
  isInterruption?: boolean;
  /** Whether it can show a bug in the tool, where its kind would suggest the opposite. */
  isFailedCheck?: boolean;
  /** Marks harm that stays done, so that running the test again excuses nothing. */
  isDamage?: boolean;
  /** Marks harm that each further test could add to. */
  stopsRun?: boolean;
}

/** Fails the current test with a problem that is already fully described. */
export class TestFailure extends Error {
  override name = "TestFailure";
  constructor(readonly problem: Problem) {
    super([problem.summary, problem.details, problem.stderr, `fix: ${problem.fix}`].filter(Boolean).join("\n"));
  }
}
