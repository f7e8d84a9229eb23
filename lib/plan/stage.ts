import { resolve } from "node:path";
import type { Problem } from "../base/problem.ts";
import { clip, indent, shellLine } from "../base/text.ts";
import { centralLogPath, stateDir } from "../config/state_dir.ts";
import type { Command, CommandSpec } from "../process/command.ts";
import { evidenceOf, hostValues, Launcher, type RunOptions } from "../safety/launcher.ts";
import { pathsFor } from "../safety/shims.ts";
import type { Territory } from "./deletion.ts";
import { privateEnv, TEST_VARIABLE } from "./environment.ts";
import type { Host } from "./host.ts";
import { passedVariables, scratchIn, type TestJob } from "./job.ts";
import { maskPlaces, redact } from "./masking.ts";
import { outputCapProblem } from "./problems.ts";
import { TestRecord } from "./record.ts";
import { Secrets } from "./secrets.ts";
import { Stubs } from "./stubs.ts";
import { TestLog } from "./test_log.ts";

/** Something to do at teardown. */
export interface Cleanup {
  origin: string;
  seconds: number;
  run(): unknown;
}

function buildEnv(host: Host, job: TestJob): Record<string, string> {
  const { setup, pathAdditions } = host;
  const env = job.env
    ? { ...job.env }
    : Object.assign({ ...host.sharedEnv }, privateEnv(job.folder), setup.config.env.set);
  for (const [name, value] of Object.entries(hostValues(job.env ? [] : passedVariables(job, setup)))) {
    // A variable that the host lacks keeps its isolated value: unsetting HOME or XDG_* would undo the isolation.
    if (value !== false) env[name] = value;
  }
  // With the real HOME back, the private XDG folders would hide the operator's settings that live under it.
  if (job.meta.hostEnv?.includes("HOME")) {
    for (const name in env) {
      if (name.startsWith("XDG_") && env[name].startsWith(`${job.folder}/home/`)) delete env[name];
    }
  }
  const guards = pathAdditions && { [TEST_VARIABLE]: job.name, PATH: pathsFor(env.PATH ?? "", pathAdditions).guarded };
  return Object.assign(env, host.marks, guards);
}

/** The surroundings of one execution of a test: its folders, its environment, its log and its processes. */
export class Stage implements Disposable {
  readonly scratch: string;
  readonly workdir: string;
  readonly env: Record<string, string>;
  readonly secrets: Secrets;
  readonly log: TestLog;
  readonly record: TestRecord;
  readonly launcher: Launcher;
  readonly stubs: Stubs;
  /** Background commands by id. */
  readonly background: Map<string, Command> = new Map();
  /** Last in, first out. */
  readonly cleanups: Cleanup[] = [];
  /** Run after the cleanups, which may still need the sessions that these close. */
  readonly closers: (() => Promise<void>)[] = [];
  /** Resolves when the plan is cut short. */
  readonly aborted: Promise<void>;
  isAborted = false;
  /** `ending` is the time between a plan that was cut short and its cleanup functions. */
  phase: "plan" | "ending" | "cleanup" = "plan";
  readonly #abort: () => void;
  #outputLeft: number;

  constructor(readonly host: Host, readonly job: TestJob) {
    const { setup } = host;
    const { suite, safety } = setup.config;
    this.scratch = scratchIn(job.folder);
    this.workdir = (job.meta.workdir ?? suite.workdir) === "scratch" ? this.scratch : setup.repoRoot;
    this.env = buildEnv(host, job);
    this.secrets = new Secrets(passedVariables(job, setup));
    this.#outputLeft = suite.maxOutputMb * 1024 * 1024;
    ({ promise: this.aborted, resolve: this.#abort } = Promise.withResolvers<void>());
    this.log = new TestLog(job.logPath, job.name, this.secrets);
    const saveEstate = (): void => host.progress.estate(this.record.estate);
    this.record = new TestRecord(this.log, this.secrets, setup.transcript ?? false, saveEstate);
    this.stubs = new Stubs(host.pathAdditions?.stubDir ?? `${host.laneDir}/stubs`);
    this.launcher = new Launcher({
      cwd: this.workdir,
      env: this.env,
      policy: host.policy,
      pathAdditions: host.pathAdditions,
      settings: {
        family: host.family,
        killGraceSeconds: suite.killGraceSeconds,
        pipeGraceSeconds: Math.max(safety.leakGraceSeconds, 0.5),
        detached: !host.hasKernelGuard,
        spillFolder: host.laneDir,
      },
      onViolation: (error) => this.record.add(error.problem),
      onStart: (argv, options) => this.#watch(argv, options),
      onExit: (command) => this.#noteExit(command),
    });
  }

  /** Where this test's cleanup may delete. */
  get territory(): Territory {
    const { setup } = this.host;
    const { repoRoot, config } = setup;
    const logFolder = resolve(repoRoot, config.suite.logsDir);
    const lock = resolve(repoRoot, config.lock.path);
    const reserved = [
      `${stateDir(repoRoot)}/.gitignore`,
      lock,
      logFolder,
      centralLogPath(setup, setup.runId),
      this.job.file,
    ];
    return { repoRoot, testFolder: this.job.folder, logFolder, lock, reserved };
  }

  /** A path in a step, made absolute. */
  resolve(path: string): string {
    return resolve(this.workdir, path);
  }

  /** Cuts the plan short with a problem. The command that is running then is shown with it. */
  abort(problem: Problem): void {
    const waiting = new Set(this.background.values());
    const { running } = this.launcher;
    const command = running.findLast((candidate) => !waiting.has(candidate)) ?? running.at(-1);
    this.record.add({ ...command && evidenceOf(command), ...problem });
    this.isAborted = true;
    this.#abort();
  }

  /** Text without what differs from run to run, or must not be stored. */
  mask(text: string): string {
    return redact(this.secrets.hide(maskPlaces(text, this.host, this.job.folder)), this.host.setup.config.suite.redact);
  }

  /** Text without the values of host variables. */
  hide(text: string): string {
    return this.secrets.hide(text);
  }

  #watch(argv: readonly string[], options: RunOptions): CommandSpec["onOutput"] {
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
      this.abort(outputCapProblem(this.host.setup.config.suite.maxOutputMb));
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
  }

  [Symbol.dispose](): void {
    this.launcher[Symbol.dispose]();
    this.stubs[Symbol.dispose]();
    this.log[Symbol.dispose]();
  }
}
