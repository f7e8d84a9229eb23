import type { Problem } from "../base/problem.ts";
import { stripEscapes } from "../base/text.ts";
import { after, finishesWithin } from "../base/time.ts";
import { emptyTeardownState, type TeardownState } from "../model/job.ts";
import {
  journalIn,
  type LaneAnswers,
  type LaneMessage,
  type LaneRole,
  type LaneSetup,
  type Readiness,
  type Request,
} from "../model/protocol.ts";
import { statusOf } from "../process/child.ts";
import { describeExit } from "../process/command.ts";
import { endProcesses, killProcesses, signal } from "../process/family.ts";
import { GuardJournal } from "../safety/journal.ts";
import { ownChildren, spawnLane } from "./spawn.ts";
import { LaneProcesses } from "./strays.ts";

/** How long past its deadline a lane has to show that it is not stuck. */
const SLACK_SECONDS = 3;
/** How long it has to acknowledge an interruption. */
const STOP_SECONDS = 1;
const encoder = new TextEncoder();

/** A lane that ended without an answer. */
export interface LaneLoss {
  /** Whether it stopped responding and was killed. Otherwise it ended by itself. */
  wasStuck: boolean;
  /** How it ended, as in `exit code 0`. */
  exit: string;
  /** False if a signal killed it. */
  hasExitCode: boolean;
  stderr: string;
  teardown: TeardownState;
  /** What was still running below it; all ended by now. */
  leftovers: string[];
  /** What its guards had recorded. */
  violations: Problem[];
}

/** Receives news of a job while it runs. */
interface JobListener {
  onActivity?(text: string): void;
  /** Output that went around the test's log, such as that of a child with inherited stdio. */
  onRawOutput?(chunk: Uint8Array): void;
}

/** The coordinator's handle on one lane process. */
export class Lane {
  /** False once it has ended, or has said that it will. */
  isUsable = true;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #stderrReader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #processes: LaneProcesses;
  /** Resolves once the process and all below it are gone. */
  readonly #gone: Promise<LaneLoss>;
  #killGraceSeconds = 0;
  #teardown = emptyTeardownState();
  #stderr = "";
  #stuckWith?: string[];
  #hasExited = false;
  /** True once its processes are ended too. From then on its pid may belong to an unrelated process. */
  #isCleanedUp = false;
  #listener: JobListener = {};
  #resolve?: (message: LaneMessage | undefined) => void;
  #cancelDeadline?: () => void;
  #cancelStop?: () => void;

  /** Starts the process, which then waits for `configure`. */
  constructor(role: LaneRole, readonly laneDir: string) {
    this.#child = spawnLane(role);
    this.#input = this.#child.stdin.getWriter();
    this.#stderrReader = this.#child.stderr.getReader();
    this.#processes = new LaneProcesses(this.#child.pid, laneDir);
    this.#gone = this.#awaitEnd(this.#readMessages(), this.#readStderr());
  }

  async #readMessages(): Promise<void> {
    const decoder = new TextDecoder();
    let pending = "";
    for await (const chunk of this.#child.stdout) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop()!;
      for (const line of lines) this.#handle(JSON.parse(line));
    }
  }

  async #readStderr(): Promise<void> {
    const decoder = new TextDecoder();
    for (let chunk; (chunk = (await this.#stderrReader.read()).value);) {
      this.#stderr = (this.#stderr + decoder.decode(chunk.subarray(-2000))).slice(-2000);
      this.#listener.onRawOutput?.(chunk);
    }
  }

  #handle(message: LaneMessage): void {
    if (message.type === "deadline") this.#setDeadline(message.seconds);
    else if (message.type === "teardown") this.#teardown = message.teardown;
    else if (message.type === "activity") this.#listener.onActivity?.(message.text);
    else if (message.type === "stopping") this.#cancelStop?.();
    else this.#resolve?.(message);
  }

  #setDeadline(seconds: number): void {
    this.#cancelDeadline?.();
    // After a Ctrl-Z the timer is overdue at once. The short second wait lets us read an answer that is waiting.
    this.#cancelDeadline = after(seconds + SLACK_SECONDS - 0.2, () => {
      this.#cancelDeadline = after(0.2, () => this.#killAsStuck());
    });
  }

  #killAsStuck(): void {
    if (this.#hasExited) return;
    this.#stuckWith = this.#processes.describe();
    signal(this.#child.pid, "SIGKILL");
  }

  async #awaitEnd(messages: Promise<void>, stderr: Promise<void>): Promise<LaneLoss> {
    const { code, signal } = await statusOf(this.#child);
    this.#hasExited = true;
    this.isUsable = false;
    ownChildren.delete(this.#child.pid);
    await finishesWithin(1, messages);
    // A lane that leaves in good order has ended its own processes.
    const isLost = this.#resolve !== undefined || code !== 0;
    this.#resolve?.(undefined);
    const leftovers = isLost ? this.#stuckWith ?? this.#processes.describe() : [];
    if (isLost) await endProcesses(() => this.#processes.find(), this.#killGraceSeconds);
    this.#isCleanedUp = true;
    if (!await finishesWithin(0.2, stderr)) await this.#stderrReader.cancel();
    return {
      wasStuck: this.#stuckWith !== undefined,
      exit: describeExit({ code, signal }),
      hasExitCode: signal === null,
      stderr: stripEscapes(this.#stderr).trim(),
      teardown: this.#teardown,
      leftovers,
      violations: isLost ? GuardJournal.readAll(journalIn(this.laneDir)) : [],
    };
  }

  async #ask(question: LaneSetup | Request, seconds: number): Promise<LaneMessage | LaneLoss> {
    const reply = await new Promise<LaneMessage | undefined>((resolve) => {
      this.#resolve = resolve;
      if (this.#hasExited) resolve(undefined);
      this.#setDeadline(seconds);
      // A write fails only if the lane has died, which `#gone` reports.
      this.#input.write(encoder.encode(`${JSON.stringify(question)}\n`)).catch(() => {});
    });
    this.#resolve = undefined;
    this.#cancelDeadline?.();
    this.#cancelStop?.();
    return reply ?? await this.#gone;
  }

  /** Sends the setup. Resolves once the guards are up. */
  async configure(setup: LaneSetup, seconds: number): Promise<Readiness | LaneLoss> {
    this.#killGraceSeconds = setup.config.suite.killGraceSeconds;
    return await this.#ask(setup, seconds) as Readiness | LaneLoss;
  }

  /** Does one job. Whatever becomes of the lane, this resolves. */
  async run<Type extends Request["type"]>(
    request: Request & { type: Type },
    seconds: number,
    listener: JobListener = {},
  ): Promise<LaneAnswers[Type] | LaneLoss> {
    this.#teardown = emptyTeardownState();
    this.#stderr = "";
    this.#listener = listener;
    const reply = await this.#ask(request, seconds);
    this.#listener = {};
    if (!("answer" in reply)) return reply as LaneLoss;
    if (reply.isLast) this.isUsable = false;
    return reply.answer as LaneAnswers[Type];
  }

  /** Asks it to cut its job short, with cleanup. One that does not react is killed. */
  interrupt(): void {
    if (this.#hasExited || !this.#resolve) return;
    this.#cancelStop?.();
    this.#cancelStop = after(STOP_SECONDS, () => this.#killAsStuck());
    signal(this.#child.pid, "SIGTERM");
  }

  /** Kills the lane and all below it, before returning. */
  kill(): void {
    if (this.#isCleanedUp) return;
    this.#processes.find();
    if (!this.#hasExited) signal(this.#child.pid, "SIGKILL");
    killProcesses(() => this.#processes.find());
  }

  /** Lets it exit, and waits until nothing of it is left. */
  async close(): Promise<void> {
    this.isUsable = false;
    this.#input.close().catch(() => {});
    if (!await finishesWithin(SLACK_SECONDS + 2, this.#gone)) this.#killAsStuck();
    await this.#gone;
  }
}

/** Whether a job ended with the loss of its lane. */
export function isLoss(result: object): result is LaneLoss {
  return "wasStuck" in result;
}
