import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { isFile, removeTree } from "../../base/files.ts";
import { clip, indent, shellLine, stripEscapes } from "../../base/text.ts";
import { now } from "../../base/time.ts";
import type { SupervisedResult, Supervisor } from "../../pool/supervised.ts";
import { envWithoutGit } from "../../process/git.ts";
import { TestExecutionError } from "../errors.ts";
import { type JunitCase, parseJunit } from "../junit.ts";
import type { Bench } from "../session.ts";
import type { TestCase } from "../test_case.ts";

/** Where a test command is told the path of its report. */
export const REPORT = "{{report}}";

/** Where it is told the test path. */
export const TEST_PATH = "{{test_path}}";

/** A way to run a project's tests. */
export interface Runner {
  name: "badguys" | "pytest" | "deno" | "junit";
  /** Absolute. */
  testPath: string;
  run(trial: Trial): Promise<TestCase[]>;
}

/** How a test command ended, and its report if it wrote one. */
export interface Reported extends SupervisedResult {
  cases?: JunitCase[];
}

/** How a command ended, as in `exit code 1`. */
export function endingOf({ code, signal }: SupervisedResult): string {
  return signal ? `signal ${signal}` : `exit code ${code}`;
}

/** The end of a command's output, for a message. */
export function endOfOutput({ stdout, stderr }: SupervisedResult): string {
  const lines = [stdout, stderr].flatMap((text) => stripEscapes(text).split("\n").filter(Boolean).slice(-12));
  return lines.length > 0 ? `\n${indent(lines.map((line) => clip(line, 300)).join("\n"), "  | ")}` : "";
}

/** One run of the tests: its commands share a log and a deadline. */
export class Trial {
  readonly #deadline: number;

  constructor(readonly bench: Bench, private readonly stem: string) {
    this.#deadline = now() + bench.project.config.continuousBugFix.testTimeoutSeconds;
  }

  /** An error that points to the log. */
  error(message: string, fix: string): TestExecutionError {
    const { records } = this.bench;
    return new TestExecutionError(message, `${fix}; the log is ${records.show(records.path(`${this.stem}.log`))}`);
  }

  /** Runs a command to its end. A timeout, a leak or a prohibited command is an error, whatever it reported. */
  async execute(supervisor: Supervisor, argv: string[], env: Record<string, string>): Promise<SupervisedResult> {
    const { project, records, signal } = this.bench;
    const result = await supervisor.run({
      argv,
      env,
      cwd: project.repoRoot,
      timeoutSeconds: Math.max(0.1, Math.ceil((this.#deadline - now()) * 10) / 10),
      logPath: records.path(`${this.stem}.log`),
    });
    signal?.throwIfAborted();
    const [first] = result.problems;
    if (first) {
      const problems = result.problems.map(({ kind, summary }) => `${kind}: ${summary}`).join("\n");
      const fix = {
        timeout: "find the test that hangs, or raise continuous_bug_fix.test_timeout_seconds",
        spawn_error: "install it, or set continuous_bug_fix.test_cmd",
      }[first.kind as string];
      throw this.error(`the test run cannot be trusted: ${problems}`, fix ?? first.fix);
    }
    if (result.code === null) {
      throw this.error(`${shellLine(argv)} ended with ${endingOf(result)}`, "find out what crashes");
    }
    return result;
  }

  /** Runs an outside test command under the guards, and reads the JUnit report that it writes to `{{report}}`. */
  async report(command: readonly string[]): Promise<Reported> {
    const { guarded, tempDir, project } = this.bench;
    const [path, bytecode] = [join(tempDir, "report.xml"), join(tempDir, "bytecode")];
    removeTree(path);
    removeTree(join(tempDir, "pytest"));
    // Python takes a file of the same size and second for unchanged, and would test the code from before the fix.
    removeTree(join(bytecode, project.repoRoot));
    const argv = command.map((word) => word.split(REPORT).join(path));
    const result = await this.execute(guarded, argv, { ...envWithoutGit(), PYTHONPYCACHEPREFIX: bytecode });
    if (!isFile(path)) return result;
    try {
      return { ...result, cases: parseJunit(Deno.readTextFileSync(path)) };
    } catch (error) {
      throw this.error(`the JUnit report cannot be read: ${messageOf(error)}`, "make the test command write it whole");
    }
  }

  /** The cases, if they account for how the command ended. */
  accept<Case extends TestCase>(result: SupervisedResult, cases: Case[] | undefined): Case[] {
    const ended = `the test command ended with ${endingOf(result)}`;
    if (!cases) {
      throw this.error(`${ended} and wrote no report${endOfOutput(result)}`, "make the tests start when run by hand");
    }
    if (result.code !== 0 && !cases.some(({ status }) => status === "failed")) {
      throw this.error(`${ended}, but its report shows no failure${endOfOutput(result)}`, "mend that by hand");
    }
    return cases;
  }
}
