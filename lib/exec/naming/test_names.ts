import { basename } from "node:path";
import { attempt } from "../../base/files.ts";
import type { CallName } from "../../process/linux/call_table.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import type { HeldCall } from "../../process/linux/held_call.ts";
import { commandOf, processInfo, readLink, readProcFile } from "../../process/linux/procfs.ts";
import { type Start, variableIn } from "../program_start.ts";
import { type Label, Labels } from "./labels.ts";
import type { NamingContext, TestRunner, Thread } from "./runner.ts";
import { RUNNERS } from "./table.ts";
import { processOf, threadThatStarted } from "./threads.ts";

/**
 * Tells which test of the wrapped suite a process works for. Where a test starts a runner of its own, the outer one
 * counts. A name is only a help, so nothing here throws.
 */
export class TestNames {
  readonly #runners: TestRunner[];
  readonly #observers = new Map<CallName, TestRunner[]>();
  readonly #labels = new Labels();

  constructor(context: NamingContext) {
    this.#runners = RUNNERS.map((runner) => runner(context));
    for (const { name } of this.watchlist) {
      this.#observers.set(name, this.#runners.filter(({ holds }) => holds?.some((watch) => watch.name === name)));
    }
  }

  /** The calls that `observe` needs. */
  get watchlist(): Watchlist {
    return this.#runners.flatMap(({ holds }) => holds ?? []);
  }

  observe(call: HeldCall): void {
    this.#observers.get(call.name)?.forEach((runner) => attempt(() => runner.observe!(call)));
  }

  /** Labels a process that is about to start a program. Later its parent may be gone, or at work on another test. */
  noteStart(start: Start): void {
    if (this.#labels.of(start.pid)?.isFinal) return;

    const name = this.#inside(start.pid);
    const label = name ? { name, isFinal: true } : this.#atStart(start);
    if (label) this.#labels.set(start.pid, label);
  }

  /** The test of a process or thread that is still running. */
  of(thread: number): string | undefined {
    const label = this.#labels.of(thread);
    return label?.isFinal ? label.name : this.#inside(thread) ?? label?.name;
  }

  /** The same without the kernel guard, which sees no starts. It goes by what the process has kept of its own. */
  guess(pid: number): string | undefined {
    const entries = readProcFile(`/proc/${pid}/environ`)?.split("\0") ?? [];
    const start = { pid, argv: () => commandOf(pid), variable: (name: string) => variableIn(entries, name) };
    const inherited = this.#runners.map((runner) => attempt(() => runner.inherited?.(start))).find(Boolean);
    return inherited ?? this.#atStart(start)?.name ?? this.#inside(pid);
  }

  #atStart(start: Pick<Start, "pid" | "argv" | "variable">): Label | undefined {
    for (const runner of this.#runners) {
      const name = attempt(() => runner.atStart?.(start));
      if (name) return { name, isFinal: !runner.startsTests?.(start) };
    }
    return undefined;
  }

  #inside(id: number): string | undefined {
    const program = basename(readLink(`/proc/${id}/exe`) ?? "");
    const runners = this.#runners.filter(({ hosts }) => hosts?.test(program));
    if (runners.length === 0) return undefined;

    const own: Thread = { pid: processOf(id), id, argv: commandOf(id) };
    return this.#ask(runners, own) ?? this.#askParent(runners, own);
  }

  /** Between its fork and its exec, a child is a copy of the runner, and works for the thread that made it. */
  #askParent(runners: TestRunner[], { pid, argv }: Thread): string | undefined {
    const parent = processInfo(pid)?.parent;
    if (!parent || commandOf(parent).join() !== argv.join()) return undefined;

    const id = threadThatStarted(pid, parent);
    return id === undefined ? undefined : this.#ask(runners, { pid: parent, id, argv });
  }

  #ask(runners: TestRunner[], thread: Thread): string | undefined {
    for (const runner of runners) {
      const name = attempt(() => runner.inside?.(thread));
      if (name) return name;
    }
    return undefined;
  }
}
