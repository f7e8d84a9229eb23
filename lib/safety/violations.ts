import { attempt } from "../base/files.ts";
import { type Problem, TestFailure } from "../base/problem.ts";
import { clip, shellLine } from "../base/text.ts";
import type { Verdict } from "./policy.ts";

/** A prohibited command that something tried to start. */
export interface Violation extends Verdict {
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

/** Notes a problem from a guard. It goes to a file, so that it outlives a lane that is killed. */
export function recordGuardProblem(journal: string, problem: Problem): void {
  Deno.writeTextFileSync(journal, `${JSON.stringify(problem)}\n`, { append: true });
}

const MOST_REPORTED = 10;
const MOST_READ_BYTES = 1024 * 1024;

/** Reads what the guards have noted. */
export class GuardJournal implements Disposable {
  readonly #file: Deno.FsFile;
  readonly #firstByte = new Uint8Array(1);

  constructor(path: string) {
    this.#file = Deno.openSync(path, { read: true, write: true, create: true });
  }

  /** What is in the journal of a lane that died. */
  static readAll(path: string): Problem[] {
    return attempt(() => {
      using journal = new GuardJournal(path);
      return journal.take();
    }) ?? [];
  }

  /** The distinct problems since the last call. */
  take(): Problem[] {
    if (!this.#file.readSync(this.#firstByte)) return [];
    const bytes = new Uint8Array(MOST_READ_BYTES);
    bytes.set(this.#firstByte);
    const size = 1 + (this.#file.readSync(bytes.subarray(1)) ?? 0);

    // Emptied, so that a later test is not charged with these if its lane dies.
    this.#file.truncateSync(0);
    this.#file.seekSync(0, Deno.SeekMode.Start);

    const lines = new TextDecoder().decode(bytes.subarray(0, size)).split("\n").slice(0, -1);
    const problems = lines.map((line) => JSON.parse(line) as Problem);
    return [...new Map(problems.map((problem) => [problem.summary, problem])).values()].slice(0, MOST_REPORTED);
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}
