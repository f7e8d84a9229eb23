import { join, relative } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { isFile, removeTree } from "../../base/files.ts";
import { shellLine } from "../../base/text.ts";
import { now } from "../../base/time.ts";
import type { SupervisedResult, Supervisor } from "../../pool/supervised.ts";
import { findProgram } from "../../process/find_program.ts";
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

/** A supervised command's output is cut to its end, and some is needed whole. */
const OUTPUT_TO_FILE = ["/bin/sh", "-c", 'exec "$@" >"$0" 2>&1'];

/** Whether a test command writes its own report, and so is run as it stands. */
export function placesReport(command: readonly string[]): boolean {
  return command.some((word) => word.includes(REPORT));
}

/** A test command with its placeholders filled in. */
export function filledIn(command: readonly string[], report: string, testPath: string): string[] {
  return command.map((word) =>
    word.replace(/\{\{(?:report|test_path)\}\}/g, (name) => name === REPORT ? report : testPath)
  );
}

/** How a test command ended, and its report if it wrote one. */
interface ReportedResult<Case> extends SupervisedResult {
  cases?: Case[];
}

/** The tests hung, leaked or did something prohibited. Running them another way would not help. */
export class UntrustedRunError extends TestExecutionError {}

/** One run of the tests: its commands share a log and a deadline. */
export class TestInvocation {
  readonly #deadline: number;

  /** `path` is where the tests are, and absolute. */
  constructor(readonly context: TestContext, private readonly logName: string, readonly path: string) {
    this.#deadline = now() + context.project.config.continuousBugFix.testTimeoutSeconds;
  }

  /** The same path from the repo root; empty for the root itself. */
  get relativePath(): string {
    return relative(this.context.project.repoRoot, this.path);
  }

  /** Says that the tests take a module or package of the project from another place. */
  warnOfOtherCheckout(name: string, place: string): void {
    this.context.warn(
      `the tests import ${name} from ${place}, not from this checkout, so they would not see a fix; ` +
        "install the project here, in an environment of its own",
    );
  }

  /** An error that points to the log. */
  error(message: string, fix: string, Type = TestExecutionError): TestExecutionError {
    const { records } = this.context;
    return new Type(message, `${fix}; the log is ${records.show(records.path(`${this.logName}.log`))}`);
  }

  /** Runs a command to its end. A timeout, a leak or a prohibited command is an error, whatever it reported. */
  async execute(supervisor: Supervisor, argv: string[], env: Record<string, string>): Promise<SupervisedResult> {
    const { project, records, signal } = this.context;
    const result = await supervisor.run({
      argv: filledIn(argv, this.#reportPath, this.path),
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
      throw this.error(`the test run cannot be trusted: ${problems}`, fix ?? first.fix, UntrustedRunError);
    }

    if (result.code === null) {
      throw this.error(`${shellLine(argv)} ended with ${endingOf(result)}`, "find out what crashes");
    }

    return result;
  }

  get #reportPath(): string {
    return join(this.context.tempDir, "report.xml");
  }

  /** Runs an outside test command under the guards. */
  #executeGuarded(argv: readonly string[], env: Record<string, string>): Promise<SupervisedResult> {
    const { guarded, tempDir, project } = this.context;
    const bytecode = join(tempDir, "bytecode");
    removeTree(this.#reportPath);
    removeTree(join(tempDir, "pytest"));

    // Python reuses bytecode if a file's size and time (in seconds) are unchanged, so it could miss a quick fix.
    removeTree(join(bytecode, project.repoRoot));
    return this.execute(guarded, [...argv], { ...envWithoutGit(), PYTHONPYCACHEPREFIX: bytecode, ...env });
  }

  /** Runs a test command, and parses the report that it writes to `{{report}}`. */
  async reportAs<Case>(
    command: readonly string[],
    parse: (text: string) => Case[],
    env: Record<string, string> = {},
  ): Promise<ReportedResult<Case>> {
    const result = await this.#executeGuarded(command, env);
    if (!isFile(this.#reportPath)) return result;

    try {
      return { ...result, cases: parse(Deno.readTextFileSync(this.#reportPath)) };
    } catch (error) {
      throw this.error(`the test report cannot be read: ${messageOf(error)}`, "make the test command write it whole");
    }
  }

  /** The same for a JUnit report. */
  report(command: readonly string[], env?: Record<string, string>): Promise<ReportedResult<JunitCase>> {
    return this.reportAs(command, parseJunit, env);
  }

  /** Runs a test command whose output is its report, and returns both streams as one. */
  async capture(
    command: readonly string[],
    env: Record<string, string>,
  ): Promise<{ result: SupervisedResult; output: string }> {
    const { project, records } = this.context;
    if (!findProgram(command[0], envWithoutGit().PATH ?? "", project.repoRoot)) {
      throw this.error(`${command[0]} was not found`, "install it, or set continuous_bug_fix.test_cmd");
    }

    let output = "";
    const result = await this.#executeGuarded([...OUTPUT_TO_FILE, REPORT, ...command], env).finally(() => {
      if (isFile(this.#reportPath)) output = Deno.readTextFileSync(this.#reportPath);
      records.log(this.logName, output);
    });

    return { result: { ...result, stdout: output }, output };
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
