// The user's shell sees only the front. So the front passes signals on, and stops when the command does.
import { constants } from "node:os";
import { posix, SIGNAL_ACTION } from "../posix.ts";
import type { SignalNotice } from "../protocol.ts";
import { Witness } from "./witness.ts";

const PASSED_ON: readonly Deno.Signal[] = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTERM",
  "SIGUSR1",
  "SIGUSR2",
  "SIGALRM",
  "SIGTSTP",
];

/** Room for a `struct sigaction`, whose first field is the handler. Left empty, it is the default action. */
function newAction(): BigUint64Array<ArrayBuffer> {
  return new BigUint64Array(32);
}

/** A signal's number on this system. */
export function numberOf(signal: Deno.Signal): number {
  return constants.signals[signal as keyof typeof constants.signals];
}

function isIgnored(signal: Deno.Signal): boolean {
  const action = newAction();
  posix.sigaction(numberOf(signal), null, action);
  return action[0] === SIGNAL_ACTION.ignore;
}

/** Those that badguys was started ignoring, as under nohup. Ask early: Deno soon puts handlers on some. */
export function ignoredSignals(): number[] {
  return PASSED_ON.filter(isIgnored).map(numberOf);
}

/** Lets a signal do to this process what it does without a handler. A stop returns when the job is resumed. */
export function suffer(signal: number): void {
  const handler = newAction();
  posix.sigaction(signal, newAction(), handler);
  posix.raise(signal);
  posix.sigaction(signal, handler, null);
}

/** Tells the keeper of each signal that this process gets. */
export class SignalRelay implements AsyncDisposable {
  /** The signals that went to the whole group. */
  readonly sentToGroup: Set<Deno.Signal> = new Set();
  readonly #witness: Witness;
  #queue = Promise.resolve();

  constructor(ignored: readonly number[], tell: (notice: SignalNotice) => void) {
    const signals = PASSED_ON.filter((signal) => !ignored.includes(numberOf(signal)));
    this.#witness = new Witness(signals);

    const relay = async (signal: Deno.Signal): Promise<void> => {
      const wasSentToGroup = await this.#witness.saw(signal);
      if (wasSentToGroup) this.sentToGroup.add(signal);
      tell({ signal, wasSentToGroup });
    };
    for (const signal of signals) {
      Deno.addSignalListener(signal, () => this.#queue = this.#queue.then(() => relay(signal)));
    }
    for (const signal of ignored) posix.signal(signal, SIGNAL_ACTION.ignore);
  }

  /** Resolves when the signals so far have been dealt with. */
  get settled(): Promise<void> {
    return this.#queue;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#witness[Symbol.asyncDispose]();
  }
}
