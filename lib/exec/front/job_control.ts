// The user's shell sees only the front. So the front passes signals on, and stops when the command does.
import { constants } from "node:os";
import { posix } from "../posix.ts";
import type { SignalNotice } from "../protocol.ts";
import { IGNORED_SIGNALS } from "./ignored_signals.ts";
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

/** Room for a `struct sigaction`. Left empty, it is the default action. */
function newAction(): BigUint64Array<ArrayBuffer> {
  return new BigUint64Array(32);
}

/** A signal's number on this system. */
export function numberOf(signal: Deno.Signal): number {
  return constants.signals[signal as keyof typeof constants.signals];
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

  constructor(tell: (notice: SignalNotice) => void) {
    const signals = PASSED_ON.filter((signal) => !IGNORED_SIGNALS.includes(numberOf(signal)));
    this.#witness = new Witness(signals);

    const relay = async (signal: Deno.Signal): Promise<void> => {
      const wasSentToGroup = await this.#witness.saw(signal);
      if (wasSentToGroup) this.sentToGroup.add(signal);
      tell({ signal, wasSentToGroup });
    };
    for (const signal of signals) {
      Deno.addSignalListener(signal, () => this.#queue = this.#queue.then(() => relay(signal)));
    }

    // Merely ignoring the others would not last: Deno puts on a handler, which exits unless somebody listens.
    for (const signal of PASSED_ON) {
      if (!signals.includes(signal)) Deno.addSignalListener(signal, () => {});
    }
  }

  /** Call it before this process stops. The SIGCONT that resumes the job would hide a Ctrl-Z from a slow witness. */
  prepareToStop(): Promise<void> {
    return this.#queue = this.#queue.then(() => this.#witness.catchUp());
  }

  /** Resolves when the signals so far have been dealt with. */
  get settled(): Promise<void> {
    return this.#queue;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#witness[Symbol.asyncDispose]();
  }
}
