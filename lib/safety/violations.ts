import { type Problem, TestFailure } from "../base/problem.ts";
import { clip, shellLine } from "../base/text.ts";
import type { Verdict } from "./policy.ts";

/** A prohibited command that something tried to start. */
interface Violation extends Verdict {
  argv: readonly string[];
  /** Who tried: `pid command line`, nearest first. */
  parents: readonly string[];
}

/** A process as a line of a report. */
export function describeProcess({ pid, argv }: { pid: number; argv: readonly string[] }): string {
  return `pid ${pid}: ${clip(shellLine(argv).replaceAll("\n", " "), 300)}`;
}

/** A violation as the reason for a failure. */
export function violationProblem({ argv, rule, source, parents }: Violation): Problem {
  const command = clip(shellLine(argv), 1000);
  const starters = [...parents, "the test"].map((parent) => `started by ${parent}`);
  return {
    kind: "prohibited",
    summary: `a prohibited command was blocked: ${command}`,
    details: [`rule "${rule}" (${source})`, ...starters].join("\n"),
    fix: "give the test a stub for it, or if it is harmless add an exception to safety.allow",
  };
}

/** Thrown in place of starting a prohibited command. The test fails even if this is caught. */
export class ProhibitedCommandError extends TestFailure {
  override name = "ProhibitedCommandError";
  /** The command that was refused. */
  readonly argv: readonly string[];
  /** The rule that it matched. */
  readonly rule: string;

  constructor(violation: Violation) {
    super(violationProblem(violation));
    this.argv = violation.argv;
    this.rule = violation.rule;
  }

  /** By name, because a test may import another copy of this class than the one that its lane throws. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "ProhibitedCommandError";
  }
}
