// One run of the wrapped command. It is one loop, which answers held calls and now and then looks around.
import { now, sleepSync } from "../../base/time.ts";
import { type Family, pidsOf, signal } from "../../process/family.ts";
import { ERRNO } from "../../process/libc.ts";
import type { Listener } from "../../process/linux/seccomp.ts";
import { becomeSubreaper, SubreaperFamily } from "../../process/linux/subreaper.ts";
import { PsFamily } from "../../process/ps_family.ts";
import type { Channel } from "../channel.ts";
import { isStopped, posix } from "../posix.ts";
import type { ExecResult, KeeperMessage, Orders, SignalNotice } from "../protocol.ts";
import { CANNOT_START, startProblem, WrappedCommand } from "./command.ts";
import type { Guards } from "./guards.ts";
import { awaitLeaks, endFamily, type Leak, leakProblems, timeoutProblem } from "./leaks.ts";

/** The loop looks at the command and the front when no call has come for this long. */
const IDLE_MS = 10;
/** It does so this often while calls keep coming, since the next one has to wait meanwhile. */
const TURN_MS = 50;
/** How often the process table may be read. No call is answered meanwhile. */
const TABLE_SECONDS = 0.05;
/** A start takes longer only if the job was stopped in the middle of it. */
const MOST_START_SECONDS = 10;

/** Marks the command's processes where descent cannot be tracked. */
const MARK_VARIABLE = "BADGUYS_EXEC";

/** The signals by which a user or a CI service ends a run early. */
const INTERRUPTIONS: readonly Deno.Signal[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** The keeper's end of the channel. */
export type ToFront = Channel<Orders | SignalNotice, KeeperMessage>;

function keeperFamily(): Family {
  if (becomeSubreaper()) return new SubreaperFamily();

  Deno.env.set(MARK_VARIABLE, String(Deno.pid));
  return new PsFamily(`${MARK_VARIABLE}=${Deno.pid}`, Deno.pid);
}

/** One run of the command, from its start until nothing of it is left. */
export class Run {
  readonly #family = keeperFamily();
  readonly #userGroup = posix.getpgid(0);
  readonly #command: WrappedCommand;
  #wasInterrupted = false;

  constructor(
    private readonly orders: Orders,
    private readonly front: ToFront,
    private readonly guards: Guards,
    private readonly listener: Listener | undefined,
    starter: Worker,
    private readonly path: string,
  ) {
    this.#command = new WrappedCommand(starter, path, orders, (stop) => {
      if (stop !== undefined) front.send({ type: "stopped", pid: this.#command.pid!, signal: stop });
      // Something may have resumed the command alone, and the front has stopped with it.
      else if (!front.isClosed && isStopped(orders.frontPid)) signal(orders.frontPid, "SIGCONT");
    });
  }

  #answerCalls(): void {
    if (!this.listener) return sleepSync(IDLE_MS / 1000);

    // This clock is the cheapest to read. If it jumps, a turn only ends early.
    const turn = Math.floor(Date.now() / TURN_MS);
    do {
      const call = this.listener.receive(IDLE_MS);
      if (!call) return;
      this.listener.answer(this.guards.decide(call));
    } while (Math.floor(Date.now() / TURN_MS) === turn);
  }

  #passOnSignals(): void {
    const { pid, isOver } = this.#command;
    // Until the command has started, they wait in the channel.
    if (pid === undefined && !isOver) return;

    for (let notice; (notice = this.front.poll() as SignalNotice | undefined) !== undefined;) {
      if (INTERRUPTIONS.includes(notice.signal)) this.#wasInterrupted = true;
      if (pid === undefined) continue;

      const hasHadIt = notice.wasSentToGroup && posix.getpgid(pid) === this.#userGroup;
      if (!hasHadIt) signal(pid, notice.signal);
    }
  }

  #serveUntil(seconds: number, isDone: () => boolean, checkSeconds = 0): boolean {
    const deadline = now() + seconds;

    for (let nextCheck = 0;; this.#answerCalls()) {
      this.#command.update();
      this.#passOnSignals();

      const isLate = now() >= deadline;
      if (now() < nextCheck && !isLate) continue;
      if (isDone()) return true;
      if (isLate) return false;
      nextCheck = now() + checkSeconds;
    }
  }

  #wait = (seconds: number, isDone: () => boolean): boolean => this.#serveUntil(seconds, isDone, TABLE_SECONDS);

  /** Waits for the command, and then ends all that is left. */
  finish(): Pick<ExecResult, "exitCode" | "signal"> {
    const { orders, guards, front } = this;
    const command = this.#command;
    // Were the run to end first, the command would start with nobody to end it.
    this.#serveUntil(MOST_START_SECONDS, () => command.pid !== undefined || command.isOver);

    const inTime = this.#serveUntil(orders.timeoutSeconds ?? Infinity, () => command.isOver || front.isClosed);
    if (!inTime) guards.findings.add(timeoutProblem(orders.timeoutSeconds!, this.#remaining(pidsOf(this.#family))));

    // A suite that was cut short had no chance to stop what it started.
    const wasCutShort = !command.exit || (this.#wasInterrupted && command.exit.code !== 0);
    const leaks = wasCutShort ? [] : this.#remaining(awaitLeaks(this.#family, orders.safety, this.#wait));

    const survivors = endFamily(this.#family, orders.killGraceSeconds, this.#wait);
    leaks.push(...this.#remaining(survivors.filter((pid) => !leaks.some((leak) => leak.pid === pid))));
    for (const problem of leakProblems(leaks, survivors)) guards.findings.add(problem);

    command.update();
    if (command.startError === undefined) return { exitCode: command.exit?.code ?? 1, signal: command.exit?.signal };

    // The guards have said why, if it was they who refused it.
    if (guards.findings.list().length > 0) return { exitCode: 1 };
    guards.findings.add(startProblem(orders.argv[0], this.path, command.startError));
    return { exitCode: command.startError === ERRNO.ENOENT ? CANNOT_START.notFound : CANNOT_START.other };
  }

  #remaining(pids: readonly number[]): Leak[] {
    const members = pids.length > 0 ? this.#family.members() : [];
    return pids.map((pid) => ({
      pid,
      parent: members.find((member) => member.pid === pid)?.parent,
      argv: this.#family.commandOf(pid),
      test: this.guards.testOf(pid),
    }));
  }
}
