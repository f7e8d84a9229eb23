import { parseExactly } from "../../base/exact_json.ts";
import { attempt } from "../../base/files.ts";
import { type Problem, TestFailure } from "../../base/problem.ts";
import { clip, quote } from "../../base/text.ts";
import { sleep } from "../../base/time.ts";
import type { TestJob } from "../../model/job.ts";
import type { Session } from "../../model/types.ts";
import { type Command, describeExit } from "../../process/command.ts";
import { evidenceOf } from "../../safety/launcher.ts";
import { followSession, observeReply } from "../checks/observe.ts";
import type { StepContext } from "../context.ts";
import { demandImplementationTest, guardHiddenState } from "./hidden_state.ts";
import { LineReader } from "./line_reader.ts";

const DEFAULT_REPLY_SECONDS = 10;
/** With less, a busy machine would end a target before it shows a late crash, a surplus line or a leak. */
const LEAST_EXIT_SECONDS = 2;
const ONE_LINE_EACH = "the target must answer each request with exactly one JSON line; other text belongs on stderr";
const READ_STDERR = "read its stderr for the reason; it must run until its stdin ends, and then exit with code 0";

type Target = NonNullable<TestJob["target"]>;

function targetOf(test: StepContext): Target {
  if (test.target) return test.target;
  const fix = `add targets = "all" to the test, or move it under parity/`;
  throw new TestFailure({ kind: "error", summary: "this test has no target to talk to", fix });
}

/** A running target. Its failures are recorded before they are thrown, so that catching one hides nothing. */
export class TargetSession implements Session {
  readonly #test: StepContext;
  readonly #target: Target;
  readonly #command: Command;
  readonly #lines: LineReader;
  #sent = 0;
  #waiting = 0;
  #firstLine?: string;
  #queue: Promise<unknown> = Promise.resolve();
  #broken?: Promise<never>;
  #isClosed = false;

  constructor(test: StepContext) {
    this.#test = test;
    test.record.extras.usedTarget = true;
    try {
      this.#target = targetOf(test);
      this.#command = test.launcher.start(this.#target.cmd, {}, true);
    } catch (error) {
      test.record.addError(error);
      throw error;
    }
    this.#lines = new LineReader(this.#command);
    followSession(test, this.#command);
    test.onClose(() => this.#close());
  }

  /** The target's command and the end of its stderr. Static, since test code sees the instance. */
  static evidenceOf(session: TargetSession): Pick<Problem, "command" | "stderr"> {
    const { command, stderr } = evidenceOf(session.#command);
    return { command, stderr };
  }

  async request(message: unknown, options: { timeoutSeconds?: number } = {}): Promise<unknown> {
    const line = JSON.stringify(message);
    const { timeoutSeconds = DEFAULT_REPLY_SECONDS, ...unknown } = options;
    if (line === undefined || !(timeoutSeconds > 0) || Object.keys(unknown).length > 0) {
      throw new TypeError("session.request takes JSON data, and then at most { timeoutSeconds }, above 0");
    }
    if (this.#isClosed) throw new Error("this session ended with its test: call ctx.session() in each test");
    guardHiddenState(this.#test, line);
    this.#waiting++;
    const reply = this.#queue.then(() => this.#exchange(line, timeoutSeconds)).finally(() => this.#waiting--);
    this.#queue = reply.catch(() => {});
    return await reply;
  }

  async internalState(): Promise<unknown> {
    demandImplementationTest(this.#test);
    const { name, internalStateRequest } = this.#target;
    if (internalStateRequest) return await this.request(internalStateRequest);
    throw new TestFailure({
      kind: "error",
      summary: `the target ${name} has no internal_state_request`,
      fix: `add one to [targets.${name}], or skip such targets with requires = ["internal_state"]`,
    });
  }

  async #exchange(line: string, timeoutSeconds: number): Promise<unknown> {
    if (this.#broken) return this.#broken;
    const request = `request ${++this.#sent} ${clip(line, 200)}`;
    if (this.#lines.unread !== "") return this.#breakOnSurplus(`before ${request}`);
    this.#test.record.note(`> ${line}`);
    this.#command.write(`${line}\n`);
    const text = await this.#lines.next(timeoutSeconds);
    // Nothing awaits this request any more, and closing has said so.
    if (this.#isClosed) return new Promise(() => {});
    if (text === undefined) return this.#breakOnSilence(request, timeoutSeconds);
    this.#firstLine ??= clip(text, 200);
    const reply: unknown = attempt(() => JSON.parse(text));
    if (reply === undefined) {
      return this.#break("error", `answered ${request} with a line that is not JSON: ${quote(text)}`, ONE_LINE_EACH);
    }
    if (this.#test.settings.observe) observeReply(this.#test, request, parseExactly(text));
    return reply;
  }

  /** A banner that is valid JSON passes for the first reply, and shows only as one line too many. */
  #breakOnSurplus(when: string): Promise<never> {
    const banner = this.#firstLine === undefined
      ? ""
      : `\nif its first line is a banner, every reply came one request late: ${this.#firstLine}`;
    return this.#break("error", `printed ${quote(this.#lines.unread)} unasked, ${when}`, ONE_LINE_EACH + banner);
  }

  #breakOnSilence(request: string, timeoutSeconds: number): Promise<never> {
    const { exit } = this.#command;
    const { unread, isOverlong } = this.#lines;
    if (isOverlong) return this.#break("error", `answered ${request} with a line above 32 MB`, ONE_LINE_EACH);
    const partial = unread === "" ? "" : `, after half a line: ${quote(unread)}`;
    if (exit) {
      return this.#break("error", `ended (${describeExit(exit)}) without answering ${request}${partial}`, READ_STDERR);
    }
    const fix = "the target must end each reply with a newline and flush it; if it is just slow, raise the timeout";
    return this.#break("timeout", `did not answer ${request} within ${timeoutSeconds}s${partial}`, fix);
  }

  /** Replies can no longer be matched to requests, so the target is ended and every later request fails too. */
  #break(kind: Problem["kind"], what: string, fix: string): Promise<never> {
    const fail = async (): Promise<never> => {
      // A test that was cut short had its target ended for it, which is not the target's fault.
      const isOwnFault = !this.#test.isAborted;
      // A moment for the stderr that goes with it.
      if (!this.#command.exit) await sleep(0.05);
      await this.#command.end();
      const summary = `the target ${this.#target.name} ${what}`;
      const problem = { kind, summary, ...TargetSession.evidenceOf(this), fix };
      if (isOwnFault) this.#test.record.add(problem);
      throw new TestFailure(problem);
    };
    return this.#broken ??= fail();
  }

  async #close(): Promise<void> {
    const command = this.#command;
    const { isAborted, settings, record } = this.#test;
    this.#isClosed = true;
    if (this.#broken) return await this.#broken.catch(() => {});
    if (this.#waiting > 0 && record.problems.length === 0) {
      const summary = "the test ended while a request was still waiting for its reply";
      record.add({ kind: "error", summary, fix: "await every session.request" });
    }
    if (isAborted || this.#waiting > 0) return await command.end();
    command.closeStdin();
    const exit = await command.finish(Math.max(settings.leakGraceSeconds, LEAST_EXIT_SECONDS));
    if (!exit) record.note("the target did not exit when its stdin ended, so it was stopped");
    if (this.#lines.unread !== "") await this.#breakOnSurplus("by the end of the test");
    if (exit && exit.code !== 0) {
      await this.#break("error", `failed (${describeExit(exit)}) by the end of the test`, READ_STDERR);
    }
  }
}
