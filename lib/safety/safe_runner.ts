import * as z from "../deps/zod.ts";
import { envName, seconds, table, TYPESCRIPT, word } from "../input/schema.ts";
import { validate } from "../input/validate.ts";
import { killProcesses, pidsOf } from "../process/family.ts";
import { DEFAULT_PATH } from "../process/find_program.ts";
import { PsFamily } from "../process/ps_family.ts";
import { Launcher, type RunOptions } from "./launcher.ts";
import { Policy, surveyPolicy } from "./policy.ts";
import type { PresetName } from "./presets.ts";
import { runChecked, type Runner, type RunResult } from "./runner.ts";
import { presetsSchema, rulesSchema } from "./schema.ts";
import type { ProhibitedCommandError } from "./violations.ts";

/** The rules of a SafeRunner, named as in the `[safety]` table, and the defaults for its commands. */
export interface SafeRunnerOptions {
  presets?: readonly PresetName[];
  prohibit?: readonly string[];
  allow?: readonly string[];
  cwd?: string;
  /** Added to this process's environment. */
  env?: Readonly<Record<string, string>>;
  /** For each command; 120 by default. */
  timeoutSeconds?: number;
}

const optionsSchema = table(TYPESCRIPT, {
  presets: presetsSchema,
  prohibit: rulesSchema,
  allow: rulesSchema,
  cwd: word.optional(),
  env: z.record(envName, z.string()).optional(),
  timeoutSeconds: seconds.default(120),
});

/**
 * The call-site guard for plain `deno test`. It needs no config and no FFI.
 * Declare it with `using`: disposing it ends what it started, and throws any violation again.
 */
export class SafeRunner implements Runner, Disposable {
  readonly #launcher: Launcher;
  readonly #family: PsFamily;
  readonly #timeoutSeconds: number;
  readonly #violations: ProhibitedCommandError[] = [];
  #hasStarted = false;

  constructor(options: SafeRunnerOptions = {}) {
    const { cwd, env, timeoutSeconds, ...rules } = validate(optionsSchema, options, { label: "SafeRunner options" });
    const mark = crypto.randomUUID();
    const fullEnv: Record<string, string> = { ...Deno.env.toObject(), ...env, BADGUYS_RUNNER: mark };
    this.#timeoutSeconds = timeoutSeconds;
    this.#family = new PsFamily(`BADGUYS_RUNNER=${mark}`);
    this.#launcher = new Launcher({
      cwd: cwd === undefined ? Deno.cwd() : Deno.realPathSync(cwd),
      env: fullEnv,
      policy: new Policy(surveyPolicy(rules, fullEnv.PATH ?? DEFAULT_PATH)),
      settings: { family: this.#family, killGraceSeconds: 2, pipeGraceSeconds: 1, detached: true },
      onViolation: (error) => this.#violations.push(error),
      onStart: () => void (this.#hasStarted = true),
    });
  }

  /** Runs a command. Rejects with ProhibitedCommandError, before anything starts, if a rule forbids it. */
  run(argv: readonly string[], options: RunOptions = {}): Promise<RunResult> {
    const timeoutSeconds = options.timeoutSeconds ?? this.#timeoutSeconds;
    return runChecked(this.#launcher, argv, { ...options, timeoutSeconds });
  }

  [Symbol.dispose](): void {
    if (this.#hasStarted) killProcesses(() => pidsOf(this.#family));
    this.#launcher[Symbol.dispose]();
    const [first] = this.#violations.splice(0);
    if (first) throw first;
  }
}
