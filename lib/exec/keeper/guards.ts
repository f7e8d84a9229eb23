import { basename } from "node:path";
import { messageOf, Refusal } from "../../base/errors.ts";
import { attempt } from "../../base/files.ts";
import { FENCE_CALLS } from "../../fence/fence.ts";
import { parentsOf } from "../../lane/call_guards/parents.ts";
import { DEFAULT_PATH } from "../../process/find_program.ts";
import { ERRNO, errno } from "../../process/libc.ts";
import { EXEC_CALLS } from "../../process/linux/exec_call.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import type { CallAnswer, HeldCall } from "../../process/linux/held_call.ts";
import { commandOf, readLink } from "../../process/linux/procfs.ts";
import { UnreadableMemory } from "../../process/linux/remote_memory.ts";
import { localViewpoint, Policy } from "../../safety/policy.ts";
import { TestNames } from "../naming/test_names.ts";
import { readStart, type Start } from "../program_start.ts";
import type { ExecResult, NamedProblem, Orders } from "../protocol.ts";
import { SuiteFence, watchRepo } from "./fence.ts";
import { Findings } from "./findings.ts";
import { Mocks } from "./mocks.ts";
import { prohibitedProblem, SuiteRules } from "./rules.ts";
import { Shims } from "./shims.ts";

/** The guards on a wrapped command, and what they have found. */
export class Guards implements Disposable {
  readonly findings: Findings = new Findings();
  readonly #policy: Policy;
  readonly #mocks: Mocks;
  readonly #rules: SuiteRules;
  readonly #names: TestNames;
  readonly #notes = new Findings();
  readonly #breaches: Findings;
  readonly #fence?: SuiteFence;
  #shims?: Shims;
  #checkRepo?: () => NamedProblem | undefined;

  constructor(private readonly orders: Orders) {
    this.#policy = new Policy(orders.policy);

    const { mode } = orders.ownership;
    this.#breaches = mode === "report" ? this.#notes : this.findings;
    if (mode !== "off") this.#fence = new SuiteFence(orders, (id) => this.testOf(id), (one) => this.#breaches.add(one));

    this.#mocks = new Mocks(orders, Date.now(), this.#fence?.owns);
    this.#rules = new SuiteRules(this.#policy, this.#mocks);
    this.#names = new TestNames(orders);
  }

  /** The calls that the kernel must hold. */
  get watchlist(): Watchlist {
    return [...EXEC_CALLS, ...this.#names.watchlist, ...this.#fence ? FENCE_CALLS : []];
  }

  /** Judges the wrapped command itself, which works without the kernel guard too. */
  judgeCommand(path: string | undefined): NamedProblem | undefined {
    const { argv, cwd } = this.orders;
    const view = { ...localViewpoint(cwd, Deno.env.get("PATH") ?? DEFAULT_PATH), excuses: this.#mocks.excuses };
    const start = { path, name: argv[0], args: () => argv.slice(1) };

    const verdict = this.#policy.judge(start, view);
    return verdict && prohibitedProblem(verdict, argv, []);
  }

  /** Sets up what is left of the guards without the kernel's, and returns the words that say so. */
  doWithoutKernel(reason: string): string {
    this.#shims = new Shims(this.orders, this.#policy);
    if (this.#fence) this.#checkRepo = watchRepo(this.orders);

    const afterwards = this.#checkRepo ? " (a change to the repo is reported afterwards)" : "";
    return [
      `badguys: no kernel guard: ${reason}`,
      "  protected:     prohibited commands that are started by name are blocked, and leaks are ended",
      "  NOT protected: prohibited commands that are started by path; sockets; other processes;",
      `                 files, since the fence cannot block${afterwards}`,
    ].join("\n");
  }

  /** The test of the suite that a running process works for. */
  testOf(pid: number): string | undefined {
    return this.#shims ? this.#names.guess(pid) : this.#names.of(pid);
  }

  /** Decides on a held call. One that cannot be judged is refused. */
  decide(call: HeldCall): CallAnswer | undefined {
    try {
      if (call.name === "execve" || call.name === "execveat") return this.#decideStart(readStart(call)!);

      this.#names.observe(call);
      return this.#fence?.decide(call);
    } catch (error) {
      // The process is gone, or passed a bad pointer.
      const wouldFailAnyway = error instanceof UnreadableMemory &&
        (error.errno === ERRNO.ESRCH || error.errno === ERRNO.EFAULT);
      if (wouldFailAnyway) return { error: ERRNO.EFAULT };

      attempt(() => this.#reportUnjudged(call, error));
      return { error: ERRNO.EPERM };
    }
  }

  #decideStart(start: Start): CallAnswer | undefined {
    // Most starts are a search of PATH that misses.
    const target = readLink(start.path);
    const isMissing = target === undefined && errno() === ERRNO.ENOENT;
    if (!isMissing) this.#names.noteStart(start);

    const verdict = isMissing ? this.#rules.judgeMiss(start) : this.#rules.judge(start, target);
    if (!verdict) return undefined;

    // A missing program may be blocked too, and its problem needs a name.
    if (isMissing) this.#names.noteStart(start);
    const argv = [basename(start.path), ...start.argv().slice(1)];
    this.findings.add({ ...prohibitedProblem(verdict, argv, parentsOf(start.pid)), test: this.testOf(start.pid) });
    return { error: ERRNO.EPERM };
  }

  #reportUnjudged({ name, pid }: HeldCall, error: unknown): void {
    this.findings.add({
      kind: "error",
      summary: `badguys blocked a call that it could not read (${name}), from ${commandOf(pid)[0]}`,
      details: [messageOf(error), ...parentsOf(pid).map((parent) => `started by ${parent}`)].join("\n"),
      fix: error instanceof Refusal
        ? error.fix
        : `that program hides its memory; to run it, set safety.mode = "portable" in a config`,
      test: this.testOf(pid),
    });
  }

  /** All that was found. Call it once nothing is running. */
  conclude(): Pick<ExecResult, "problems" | "notes"> {
    for (const problem of this.#shims?.problems() ?? []) this.findings.add(problem);
    const change = this.#checkRepo?.();
    if (change) this.#breaches.add(change);

    return { problems: this.findings.list(), notes: this.#notes.list() };
  }

  [Symbol.dispose](): void {
    this.#shims?.[Symbol.dispose]();
  }
}
