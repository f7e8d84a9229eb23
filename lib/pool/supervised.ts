import type { Problem } from "../base/problem.ts";
import type { Project } from "../config/types.ts";
import { execute } from "./execute.ts";
import { LanePool } from "./pool.ts";
import { setupFor } from "./setup.ts";

/** A command that is no test, but needs a test's timeout and teardown. */
interface SupervisedCommand {
  argv: readonly string[];
  /** By default a scratch folder. */
  cwd?: string;
  /** The whole environment. By default a test's isolated one. */
  env?: Record<string, string>;
  stdin?: string;
  timeoutSeconds: number;
  /** Its output is added to this file as it arrives. */
  logPath?: string;
  /** Whether the config's fence applies. */
  isFenced?: boolean;
}

/** What came of it. Nothing that it started is still running. */
export interface SupervisedResult {
  /** Null if it was killed, never started, or was cut short; `signal` or `problems` then say why. */
  code: number | null;
  signal: string | null;
  /** The last megabyte of each. */
  stdout: string;
  stderr: string;
  /** A timeout, a failure to start, an interruption, leaks and blocked commands. Never its exit code. */
  problems: Problem[];
}

/** Runs outside commands in lanes. */
export class Supervisor implements AsyncDisposable {
  readonly #pool: LanePool;
  readonly #onAbort = (): void => this.#pool.interrupt();

  /**
   * With `guarded`, commands are inside a test: the project's rules apply, and badguys refuses to start there.
   * Aborting `signal` ends those that are running.
   */
  constructor(project: Pick<Project, "repoRoot" | "config">, guarded: boolean, private readonly signal?: AbortSignal) {
    const setup = setupFor(project);
    this.#pool = new LanePool(guarded ? "test" : "supervisor");
    const noRules = { presets: [], prohibit: [], allow: [], installed: {}, missing: [] };
    this.#pool.setup = guarded ? setup : { ...setup, policy: noRules };
    signal?.addEventListener("abort", this.#onAbort);
  }

  /** Why guarded commands have had only the portable guard, if so. */
  get noKernelGuard(): string | undefined {
    return this.#pool.noKernelGuard;
  }

  /** Has `listener` hear what the user should know of the fence. */
  onFenceWarning(listener: (message: string) => void): void {
    this.#pool.onFenceWarning = listener;
  }

  async run(command: SupervisedCommand): Promise<SupervisedResult> {
    const job = { ...command, kind: "command", name: command.argv[0], folder: this.#pool.newFolder() } as const;
    const outcome = await execute(this.#pool, { ...job, isUnfenced: !command.isFenced }, { signal: this.signal });
    return { code: null, signal: null, stdout: "", stderr: "", ...outcome.command, problems: outcome.problems };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.signal?.removeEventListener("abort", this.#onAbort);
    await this.#pool[Symbol.asyncDispose]();
  }
}
