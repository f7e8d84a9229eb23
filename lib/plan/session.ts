import { fieldName, firstDifference, hasSubset } from "../base/data.ts";
import { attempt } from "../base/files.ts";
import { type Problem, TestFailure } from "../base/problem.ts";
import { clip, quote } from "../base/text.ts";
import { finishesWithin, sleep } from "../base/time.ts";
import { MOST_IN_MEMORY_BYTES } from "../process/capture.ts";
import { type Command, describeExit } from "../process/command.ts";
import { evidenceOf } from "../safety/launcher.ts";
import type { TestJob } from "./job.ts";
import { mismatch } from "./matcher.ts";
import { observeReply } from "./observe.ts";
import type { Stage } from "./stage.ts";
import type { RequestStep, Session } from "./types.ts";

const DEFAULT_REPLY_SECONDS = 10;
const ONE_LINE_EACH = "the target must answer each request with exactly one JSON line; other text belongs on stderr";
const NEWLINE = 10;

function targetOf(stage: Stage): NonNullable<TestJob["target"]> {
  if (stage.job.target) return stage.job.target;
  const fix = `add targets = "all" to the test, or move it under parity/`;
  throw new TestFailure({ kind: "error", summary: "this test has no target to talk to", fix });
}

/** Fails the test for good, caught or not, unless it may look at hidden state. */
function demandImplementationTest(stage: Stage): void {
  const tags = stage.job.meta.tags ?? [];
  if (tags.includes("implementation") && !tags.includes("parity")) return;
  const problem: Problem = {
    kind: "parity",
    summary: "the test asked for the target's internal state, which only implementation tests may see",
    fix: "check what the public interface shows, or move the test under implementation/",
  };
  stage.record.add(problem);
  throw new TestFailure(problem);
}

/** Checks JSON lines that are about to reach a target, by a session or as a command's stdin. */
export function guardHiddenState(stage: Stage, lines: string | Uint8Array | undefined): void {
  const secret = stage.job.target?.internalStateRequest;
  if (!secret || lines === undefined) return;
  const text = typeof lines === "string" ? lines : new TextDecoder().decode(lines);
  if (text.split("\n").some((line) => hasSubset(attempt(() => JSON.parse(line)), secret))) {
    demandImplementationTest(stage);
  }
}

/** A running target. */
export class TargetSession implements Session {
  readonly #stage: Stage;
  readonly #target: NonNullable<TestJob["target"]>;
  readonly #command: Command;
  /** How much of stdout has been taken as replies, and how much more is known to hold no newline. */
  #taken = 0;
  #searched = 0;
  #sent = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #ended?: Promise<unknown>;
  #broken?: TestFailure;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#target = targetOf(stage);
    this.#command = stage.launcher.start(this.#target.cmd, {}, true);
    stage.closers.push(() => this.#close());
  }

  async request(message: unknown, options: { timeoutSeconds?: number } = {}): Promise<unknown> {
    const line = JSON.stringify(message);
    const { timeoutSeconds = DEFAULT_REPLY_SECONDS, ...unknown } = options;
    if (line === undefined || !(timeoutSeconds > 0) || Object.keys(unknown).length > 0) {
      throw new TypeError("session.request takes JSON data, and then at most { timeoutSeconds }, above 0");
    }
    guardHiddenState(this.#stage, line);
    const reply = this.#queue.then(() => this.#exchange(line, timeoutSeconds));
    this.#queue = reply.catch(() => {});
    return await reply;
  }

  async internalState(): Promise<unknown> {
    demandImplementationTest(this.#stage);
    const { name, internalStateRequest } = this.#target;
    if (internalStateRequest) return await this.request(internalStateRequest);
    throw new TestFailure({
      kind: "error",
      summary: `the target ${name} has no internal_state_request`,
      fix: `add one to [targets.${name}], or skip such targets with requires = ["internal_state"]`,
    });
  }

  async #exchange(line: string, timeoutSeconds: number): Promise<unknown> {
    if (this.#broken) throw this.#broken;
    const request = `request ${++this.#sent} ${clip(line, 200)}`;
    if (this.#unread() !== "") {
      await this.#break("error", `printed ${quote(this.#unread())} unasked, before ${request}`);
    }
    this.#stage.record.note(`> ${line}`);
    this.#command.write(`${line}\n`);
    const text = await this.#nextLine(timeoutSeconds);
    if (text === undefined) return await this.#explainSilence(request, timeoutSeconds);
    const reply: unknown = attempt(() => JSON.parse(text));
    if (reply === undefined) {
      await this.#break("error", `answered ${request} with a line that is not JSON: ${quote(text)}`);
    }
    observeReply(this.#stage, request, reply);
    return reply;
  }

  #unread(): string {
    return this.#command.stdout.size > this.#taken ? this.#command.stdout.text(this.#taken, 400) : "";
  }

  #takeLine(): string | undefined {
    const { stdout } = this.#command;
    if (stdout.size === this.#taken) return undefined;
    const index = stdout.slice(this.#taken + this.#searched, MOST_IN_MEMORY_BYTES - this.#searched).indexOf(NEWLINE);
    if (index < 0) {
      this.#searched = Math.min(stdout.size - this.#taken, MOST_IN_MEMORY_BYTES);
      return undefined;
    }
    const length = this.#searched + index;
    const line = stdout.text(this.#taken, length);
    this.#taken += length + 1;
    this.#searched = 0;
    return line;
  }

  async #nextLine(timeoutSeconds: number): Promise<string | undefined> {
    const command = this.#command;
    let line: string | undefined;
    const arrived = new Promise<void>((resolve) => {
      command.onStdout = () => {
        line ??= this.#takeLine();
        if (line !== undefined || this.#searched >= MOST_IN_MEMORY_BYTES) resolve();
      };
    });
    this.#ended ??= command.exited.then(() => command.finish());
    await finishesWithin(timeoutSeconds, Promise.race([arrived, this.#ended]));
    command.onStdout = undefined;
    return line;
  }

  #explainSilence(request: string, timeoutSeconds: number): Promise<never> {
    const { exit } = this.#command;
    const partial = this.#unread() === "" ? "" : `, after half a line: ${quote(this.#unread())}`;
    if (this.#searched >= MOST_IN_MEMORY_BYTES) {
      return this.#break("error", `answered ${request} with a line above 32 MB`);
    }
    if (exit) {
      const fix = "read its stderr for the reason; it must keep running until its stdin ends";
      return this.#break("error", `ended (${describeExit(exit)}) without answering ${request}${partial}`, fix);
    }
    const fix = "the target must end each reply with a newline and flush it; if it is just slow, raise the timeout";
    return this.#break("timeout", `did not answer ${request} within ${timeoutSeconds}s${partial}`, fix);
  }

  /** Replies can no longer be matched to requests, so the target is ended and every later request fails too. */
  async #break(kind: Problem["kind"], what: string, fix: string = ONE_LINE_EACH): Promise<never> {
    // A moment for the stderr that goes with it.
    if (!this.#command.exit) await sleep(0.05);
    await this.#command.end();
    const summary = `the target ${this.#target.name} ${what}`;
    throw this.#broken = new TestFailure({ kind, summary, ...evidenceOf(this.#command), stdout: undefined, fix });
  }

  async #close(): Promise<void> {
    const command = this.#command;
    const { isAborted, host } = this.#stage;
    if (this.#broken || isAborted) return await command.end();
    command.closeStdin();
    const exit = await command.finish(Math.max(host.setup.config.safety.leakGraceSeconds, 0.2));
    if (this.#unread() !== "") {
      await this.#break("error", `printed more than it was asked for: ${quote(this.#unread())}`);
    }
    if (exit && exit.code !== 0) {
      await this.#break(
        "error",
        `failed after its last reply: ${describeExit(exit)}`,
        "read its stderr for the reason",
      );
    }
  }
}

const stepSessions = new WeakMap<Stage, TargetSession>();

/** Runs a `request` step. All those of one test share a session. */
export async function sendRequest(stage: Stage, { request, reply, timeoutSeconds }: RequestStep): Promise<void> {
  if (!stepSessions.has(stage)) stepSessions.set(stage, new TargetSession(stage));
  const actual = await stepSessions.get(stage)!.request(request, { timeoutSeconds });
  const difference = reply === undefined ? undefined : firstDifference(reply, actual, { subset: true });
  if (!difference) return;
  const field = fieldName(["reply", ...difference.path]);
  const show = (value: unknown): string => value === undefined ? `no ${field}` : `${field} = ${quote(value)}`;
  const details = `> ${quote(request, 1000)}\n< ${quote(actual, 1000)}`;
  throw new TestFailure(
    mismatch(`${field} is not as expected`, show(difference.left), show(difference.right), details),
  );
}
