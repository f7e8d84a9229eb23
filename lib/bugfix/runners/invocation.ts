import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { isFile, removeTree } from "../../base/files.ts";
import { shellLine } from "../../base/text.ts";
import { now } from "../../base/time.ts";
import type { SupervisedResult, Supervisor } from "../../pool/supervised.ts";
import { envWithoutGit } from "../../process/git.ts";
import type { TestContext } from "../context/context.ts";
import { TestExecutionError } from "../model/errors.ts";
import type { TestCase } from "../model/test_case.ts";
import { endingOf, endOfOutput } from "./command_result.ts";
import { type JunitCase, parseJunit } from "./junit_xml.ts";

/** The placeholder in a test command for the path of its report. */
export const REPORT = "{{report}}";

/** The placeholder in a test command for the test path. */
export const TEST_PATH = "{{test_path}}";

/** How a test command ended, and its report if it wrote one. */
export interface JunitResult extends SupervisedResult {
  cases?: JunitCase[];
}

/** One run of the tests: its commands share a log and a deadline. */
export class TestInvocation {
  readonly #deadline: number;

  constructor(readonly context: TestContext, private readonly logName: string) {
    this.#deadline = now() + context.project.config.continuousBugFix.testTimeoutSeconds;
  }

  /** An error that points to the log. */
  error(message: string, fix: string): TestExecutionError {
    const { records } = this.context;
    return new TestExecutionError(message, `${fix}; the log is ${records.show(records.path(`${this.logName}.log`))}`);
  }

  /** Runs a command to its end. A timeout, a leak or a prohibited command is an error, whatever it reported. */
  async execute(supervisor: Supervisor, argv: string[], env: Record<string, string>): Promise<SupervisedResult> {
    const { project, records, signal } = this.context;
    const result = await supervisor.run({
      argv,
      env,
      cwd: project.repoRoot,
      timeoutSeconds: Math.max(0.1, Math.ceil((this.#deadline - now()) * 10) / 10),
      logPath: records.path(`${this.logName}.log`),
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
  async report(command: readonly string[]): Promise<JunitResult> {
    const { guarded, tempDir, project } = this.context;
    const [path, bytecode] = [join(tempDir, "report.xml"), join(tempDir, "bytecode")];
    removeTree(path);
    removeTree(join(tempDir, "pytest"));

    // Python reuses bytecode if a file's size and time (in seconds) are unchanged, so it could miss a quick fix.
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

  /** Returns the cases. Throws if there is no report, or if the command failed though no case did. */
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
