import { resolve } from "node:path";
import type { Problem } from "../base/problem.ts";
import { clip, indent, shellLine } from "../base/text.ts";
import { centralLogPath, stateDir } from "../config/state_dir.ts";
import type { CleanupScope } from "../isolation/deletion.ts";
import { maskPlaces, redact } from "../isolation/masking.ts";
import { Secrets } from "../isolation/secrets.ts";
import { Stubs } from "../isolation/stubs.ts";
import { TestLog } from "../isolation/test_log.ts";
import { fenceOf, type Job, metaOf, passedVariables, scratchIn, type TestJob } from "../model/job.ts";
import type { ParsedStep } from "../model/plan.ts";
import { outputCapProblem } from "../model/problems.ts";
import type { TestMeta } from "../model/types.ts";
import type { Command, CommandSpec } from "../process/command.ts";
import { evidenceOf, Launcher, type RunOptions } from "../safety/launcher.ts";
import type { StepContext, StepSettings } from "../steps/context.ts";
import { TestRecord } from "../steps/record.ts";
import type { Server } from "../steps/scene/server.ts";
import { LateValues } from "../steps/scene/values.ts";
import { jobEnv } from "./job_env.ts";
import { checkToolExists, watchToolInShell } from "./missing_script.ts";
import type { LaneServices } from "./services.ts";

/** Something to do at teardown. */
interface Cleanup {
  origin: string;
  isTestCode?: boolean;
  seconds: number;
  run(): unknown;
}

/** A job while it runs: its folders, its environment, its log and its processes. */
export class RunningJob implements StepContext, Disposable {
  readonly name: string;
  readonly file?: string;
  readonly meta: TestMeta;
  readonly target: TestJob["target"];
  readonly settings: StepSettings;
  readonly scratch: string;
  readonly workdir: string;
  readonly env: Record<string, string>;
  readonly secrets: Secrets;
  readonly log: TestLog;
  readonly record: TestRecord;
  readonly launcher: Launcher;
  readonly stubs: Stubs;
  readonly servers: Map<string, Server> = new Map();
  readonly values: LateValues;
  readonly background: Map<string, Command> = new Map();
  /** Last in, first out. */
  readonly cleanups: Cleanup[] = [];
  /** Run after the cleanups, which may still need the sessions that these close. */
  readonly closers: (() => Promise<void>)[] = [];
  /** Resolves when the plan is cut short. */
  readonly aborted: Promise<void>;
  isAborted = false;
  phase: StepContext["phase"] = "plan";
  /** Set while its commands run without the privileges of root. */
  restorePrivileges?: () => void;
  callFunction?: StepContext["callFunction"];
  readonly #abort: () => void;
  /** By a command's `argv`. */
  readonly #exitChecks = new WeakMap<readonly string[], (command: Command) => Problem[]>();
  #outputLeft: number;

  constructor(readonly lane: LaneServices, readonly job: Job) {
    const { setup } = lane;
    const { suite, safety } = setup.config;
    const test = job.kind === "test" ? job : undefined;

    this.name = job.name;
    this.file = test?.file;
    this.meta = metaOf(job);
    this.target = test?.target;
    this.settings = {
      repoRoot: setup.repoRoot,
      actionable: suite.actionable,
      // What a test with a known bug expects is right, and what it gets is not.
      updateSnapshots: Boolean(setup.updateSnapshots) && this.meta.xfail === undefined,
      observe: test?.observe ?? false,
      leakGraceSeconds: safety.leakGraceSeconds,
    };

    this.scratch = scratchIn(job.folder);
    this.workdir = (this.meta.workdir ?? suite.workdir) === "scratch" ? this.scratch : setup.repoRoot;
    this.env = jobEnv(lane, job);
    this.secrets = new Secrets(passedVariables(job, setup));
    this.#outputLeft = suite.maxOutputMb * 1024 * 1024;
    ({ promise: this.aborted, resolve: this.#abort } = Promise.withResolvers<void>());

    this.log = new TestLog(job.logPath, job.name, this.secrets);
    const saveTeardownState = (): void => lane.progress.teardown(this.record.teardown);
    this.record = new TestRecord(this.log, this.secrets, setup.trace ?? false, saveTeardownState);
    this.stubs = new Stubs(
      lane.pathAdditions?.stubDir ?? `${lane.laneDir}/stubs`,
      (problem) => this.record.add(problem),
    );
    this.values = new LateValues(job.folder);

    this.launcher = new Launcher({
      cwd: this.workdir,
      env: this.env,
      policy: lane.policy,
      pathAdditions: lane.pathAdditions,
      settings: {
        family: lane.family,
        killGraceSeconds: suite.killGraceSeconds,
        pipeGraceSeconds: Math.max(safety.leakGraceSeconds, 0.5),
        detached: !lane.hasKernelGuard,
        spillFolder: lane.laneDir,
      },
      onViolation: (error) => this.record.add(error.problem),
      onStart: (argv, options) => this.#watch(argv, options),
      onExit: (command) => this.#noteExit(command),
    });
  }

  /** Where this test's cleanup may delete. */
  get cleanupScope(): CleanupScope {
    const { setup } = this.lane;
    const { repoRoot, config } = setup;
    const logFolder = resolve(repoRoot, config.suite.logsDir);
    const lock = resolve(repoRoot, config.lock.path);
    const reserved = [
      `${stateDir(repoRoot)}/.gitignore`,
      lock,
      logFolder,
      centralLogPath(setup, setup.runId),
      ...this.file === undefined ? [] : [this.file],
    ];
    return { repoRoot, testFolder: this.job.folder, logFolder, lock, reserved };
  }

  resolve(path: string): string {
    return resolve(this.workdir, path);
  }

  /** Cuts the plan short with a problem. The command that is running then is shown with it. */
  abort(problem: Problem): void {
    const waiting = new Set(this.background.values());
    const commands = this.launcher.running;
    const command = commands.findLast((candidate) => !waiting.has(candidate)) ?? commands.at(-1);
    this.record.add({ ...command && evidenceOf(command), ...problem });
    this.isAborted = true;
    this.#abort();
  }

  mask(text: string): string {
    return redact(
      this.secrets.hideInOutput(maskPlaces(this.values.mask(text), this.lane, this.job.folder)),
      this.lane.setup.config.suite.redact,
    );
  }

  collectViolations(): void {
    const problems = this.lane.journal.take();
    const onlyNotes = fenceOf(this.job, this.lane.setup).mode === "report";
    const noted = problems.filter(({ kind }) => onlyNotes && kind === "breach");

    this.record.add(...problems.filter((problem) => !noted.includes(problem)));
    if (noted.length === 0) return;

    // A problem comes again, under the same summary, when it has grown.
    const all = [...this.record.extras.notedBreaches ?? [], ...noted.map((problem) => this.secrets.hideIn(problem))];
    this.record.extras.notedBreaches = [...new Map(all.map((problem) => [problem.summary, problem])).values()];
  }

  onClose(close: () => Promise<void>): void {
    this.closers.push(close);
  }

  takeOver(step: ParsedStep): Promise<void> | undefined {
    return this.lane.extension?.takeOver(this, step);
  }

  /** Text without the values of host variables. */
  hide(text: string): string {
    return this.secrets.hide(text);
  }

  #checkTools(argv: readonly string[], options: RunOptions): void {
    const all = {
      "suite.runner_cmd": this.lane.setup.config.suite.runnerCmd,
      ...this.target && { [`targets.${this.target.name}.cmd`]: this.target.cmd },
    };
    const tools = Object.fromEntries(Object.entries(all).filter(([, [name]]) => !this.stubs.names.includes(name)));
    const cwd = this.resolve(options.cwd ?? ".");
    checkToolExists(argv, cwd, tools);
    // A transcript has a script too, but not in its arguments.
    if ("shell" in options && options.shell === argv[2] && argv[2] !== undefined) {
      this.#exitChecks.set(argv, watchToolInShell(argv[2], cwd, tools));
    }
  }

  #watch(argv: readonly string[], options: RunOptions): CommandSpec["onOutput"] {
    this.#checkTools(argv, options);
    this.secrets.add(options.hostEnv ?? []);
    const where = options.cwd === undefined ? "" : ` (in ${options.cwd})`;
    this.record.note(`$ ${clip(this.hide(shellLine(argv)), 4000)}${where}`);
    const sinks = { stdout: this.log.stream(), stderr: this.log.stream() };
    return (stream, chunk) => {
      const keep = this.#spendOutput(chunk.length);
      if (keep) sinks[stream](chunk);
      return keep;
    };
  }

  /** Logs what test code prints. */
  print(text: string): void {
    if (this.#spendOutput(text.length + 1)) this.record.note(text);
  }

  /** Counts output against the test's cap. Past it the test is cut short, and the rest is dropped. */
  #spendOutput(bytes: number): boolean {
    const wasWithin = this.#outputLeft >= 0;
    this.#outputLeft -= bytes;
    if (wasWithin && this.#outputLeft < 0) {
      this.abort(outputCapProblem(this.lane.setup.config.suite.maxOutputMb));
      // Also during teardown, when nothing waits for the abort.
      void this.launcher.endAll();
    }
    return this.#outputLeft >= 0;
  }

  #noteExit(command: Command): void {
    const { exit, stdout, stderr } = command;
    const tails = (): string =>
      [stdout, stderr].filter(({ size }) => size > 0).map((content) => indent(content.tail(), "| ")).join("\n");
    this.record.note(exit?.signal ? `[killed by ${exit.signal}]` : `[exit code ${exit?.code}]`, tails);
    if (!this.isAborted) this.record.add(...this.#exitChecks.get(command.argv)?.(command) ?? []);
  }

  [Symbol.dispose](): void {
    this.launcher[Symbol.dispose]();
    this.stubs[Symbol.dispose]();
    this.restorePrivileges?.();
    this.log[Symbol.dispose]();
  }
}
