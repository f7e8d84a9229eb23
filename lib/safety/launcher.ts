import { resolve } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { entryAt, isFolder } from "../base/files.ts";
import { hostEnv } from "../base/host_env.ts";
import { type Problem, TestFailure } from "../base/problem.ts";
import { shortageIn } from "../base/shortage.ts";
import { clip, shellLine } from "../base/text.ts";
import { Command, type CommandSettings, type CommandSpec } from "../process/command.ts";
import { followHome, supplyLocale, yieldToScript } from "../process/derived_env.ts";
import { DEFAULT_PATH, findProgram, isExecutable } from "../process/find_program.ts";
import type { Wiring } from "../process/wiring.ts";
import { localViewpoint, type Policy } from "./policy.ts";
import { type PathAdditions, pathsFor } from "./shims.ts";
import { ProhibitedCommandError } from "./violations.ts";

/** How to run one command. */
export interface RunOptions {
  /** Relative to the test's working folder. */
  cwd?: string;
  /** Variables to add; `false` unsets one. */
  env?: Readonly<Record<string, string | false>>;
  /** Variables to give their values on the host, for this command alone. */
  hostEnv?: readonly string[];
  /** By default the command reads end of file at once. */
  stdin?: string | Uint8Array;
  timeoutSeconds?: number;
}

/** What only badguys's own steps say of a command. */
interface StartOptions extends RunOptions {
  wiring?: Wiring;
  /** The text of the `shell` step or the transcript that the command runs. */
  shell?: string;
  gathersOutput?: boolean;
}

/** The surroundings in which a launcher starts commands. */
interface LaunchSite {
  cwd: string;
  env: Readonly<Record<string, string>>;
  policy: Policy;
  pathAdditions?: PathAdditions;
  settings: CommandSettings;
  /** Called before a refusal is thrown, so that the test fails even if its code catches the error. */
  onViolation(error: ProhibitedCommandError): void;
  /** Called as each command starts. It may return a function that watches the output. */
  onStart?(argv: readonly string[], options: RunOptions): CommandSpec["onOutput"];
  /** Called for each command that `finish` has seen to its end. */
  onExit?(command: Command): void;
}

/** Applies additions and removals to an environment. */
function changeEnv(env: Readonly<Record<string, string>>, changes: RunOptions["env"]): Record<string, string> {
  const changed = { ...env };
  for (const [name, value] of Object.entries(changes ?? {})) {
    if (value === false) delete changed[name];
    else changed[name] = value;
  }
  return changed;
}

/** The changes that make variables as they are on the host: set to its value, or unset. */
export function hostValues(names: readonly string[]): Record<string, string | false> {
  const host = names.length > 0 ? hostEnv() : {};
  return Object.fromEntries(names.map((name) => [name, host[name] ?? false]));
}

/** The parts of a problem that show a command and the end of its output. */
export function evidenceOf(command: Command): Pick<Problem, "command" | "stdout" | "stderr" | "screen"> {
  const line = clip(shellLine(command.argv), 2000);
  if (command.terminal) return { command: line, screen: command.terminal.screen.text().trimEnd() || "(empty)" };
  return { command: line, stdout: command.stdout.tail(), stderr: command.stderr.tail() };
}

function timeoutFailure(command: Command, seconds: number): TestFailure {
  return new TestFailure({
    kind: "timeout",
    summary: `the command timed out after ${seconds}s, and was ended with all that it started`,
    ...evidenceOf(command),
    fix: "find out what it waits for, or raise its timeout",
  });
}

function spawnFailure(argv: readonly string[], reason: string, fix: string): TestFailure {
  const summary = `${argv[0]} cannot start: ${reason}`;
  return new TestFailure({ kind: "spawn_error", summary, command: shellLine(argv), fix });
}

function explainSpawnError(argv: readonly string[], path: string, cwd: string, error: unknown): TestFailure {
  const shortage = shortageIn(reasonOf(error));
  if (shortage) return spawnFailure(argv, shortage.message, shortage.fix);
  if (!isFolder(cwd)) return spawnFailure(argv, `its folder ${cwd} does not exist`, "correct cwd, or create it first");
  if (!entryAt(path)) return spawnFailure(argv, `${resolve(path)} not found`, "correct the path, or build the program");
  return spawnFailure(
    argv,
    reasonOf(error),
    "check that the file is executable (chmod +x) and that its #! line is right",
  );
}

/** Starts all of a test's commands, and checks each against the policy first. */
export class Launcher implements Disposable {
  readonly #commands = new Set<Command>();
  #closed = false;

  constructor(private readonly site: LaunchSite) {}

  /** The commands that have not exited yet, oldest first. */
  get running(): Command[] {
    return [...this.#commands].filter((command) => !command.exit);
  }

  /** Starts a command. With `keepStdinOpen` the caller goes on writing to it. */
  start(argv: readonly string[], options: StartOptions = {}, keepStdinOpen = false): Command {
    if (this.#closed) throw new Error(`cannot run ${argv[0]}: this runner's test is over`);
    const { site } = this;
    const cwd = options.cwd === undefined ? site.cwd : resolve(site.cwd, options.cwd);
    const changes = { ...hostValues(options.hostEnv ?? []), ...options.env };
    const env = changeEnv(site.env, changes);
    followHome(env, site.env.HOME, changes);
    if (options.shell !== undefined) yieldToScript(options.shell, env, changes);
    supplyLocale(argv, env, changes);

    let searchPath = env.PATH ?? DEFAULT_PATH;
    if (site.pathAdditions) {
      ({ guarded: env.PATH, withoutShims: searchPath } = pathsFor(searchPath, site.pathAdditions));
    }

    const path = findProgram(argv[0], searchPath, cwd);
    const verdict = site.policy.judge(
      { path, name: argv[0], args: () => argv.slice(1) },
      localViewpoint(cwd, searchPath),
    );
    if (verdict) {
      const error = new ProhibitedCommandError({ ...verdict, argv, parents: [] });
      site.onViolation(error);
      throw error;
    }

    const onOutput = site.onStart?.(argv, options);
    if (path === undefined) {
      const fix = /\s/.test(argv[0])
        ? "no shell is involved: make each word its own element"
        : "install it, or correct its name";
      throw spawnFailure(argv, "not found on PATH", fix);
    }

    let command: Command;
    try {
      const pipeStdin = keepStdinOpen || options.stdin !== undefined;
      // The shell that does the wiring would turn this into an exit code, which a step may well expect.
      if (options.wiring && !isExecutable(path)) throw new Error("Permission denied");
      const { wiring, gathersOutput } = options;
      command = new Command({ argv, cwd, env, pipeStdin, onOutput, wiring, gathersOutput }, site.settings);
    } catch (error) {
      throw explainSpawnError(argv, path, cwd, error);
    }

    this.#commands.add(command);
    if (options.stdin !== undefined) command.write(options.stdin);
    if (!keepStdinOpen) command.closeStdin();
    return command;
  }

  /** Runs a command to its end. Fails if it outruns its timeout. */
  async run(argv: readonly string[], options: RunOptions = {}): Promise<Command> {
    const command = this.start(argv, options);
    await this.finish(command, options.timeoutSeconds);
    return command;
  }

  /** Waits for a command that was started here. Fails if it outruns the timeout. */
  async finish(command: Command, timeoutSeconds?: number): Promise<void> {
    if (!await command.finish(timeoutSeconds)) throw timeoutFailure(command, timeoutSeconds!);
    this.site.onExit?.(command);
  }

  /** Frees a finished command's output early, unless something that it left behind still writes there. */
  release(command: Command): void {
    if (!command.isDrained) return;
    command[Symbol.dispose]();
    this.#commands.delete(command);
  }

  /** Ends every running command, each with its tree. */
  async endAll(): Promise<void> {
    await Promise.all(this.running.map((command) => command.end()));
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    for (const command of this.#commands) command[Symbol.dispose]();
    this.#commands.clear();
  }
}
