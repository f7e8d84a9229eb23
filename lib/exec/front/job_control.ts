// The user's shell sees only the front. So the front passes signals on, and stops when the command does.
import { constants } from "node:os";
import { posix } from "../posix.ts";
import { PASSED_ON, type SignalNotice } from "../protocol.ts";
import { IGNORED_SIGNALS } from "./ignored_signals.ts";
import { Witness } from "./witness.ts";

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
  readonly #signals = PASSED_ON.filter((signal) => !IGNORED_SIGNALS.includes(numberOf(signal)));
  readonly #witness = new Witness(this.#signals);
  readonly #sentToGroup = new Set<Deno.Signal>();
  #queue = Promise.resolve();

  constructor(private readonly keeperPid: number, private readonly tell: (notice: SignalNotice) => void) {
    // Merely ignoring the others would not last: Deno puts on a handler, which exits unless somebody listens.
    for (const signal of PASSED_ON) {
      if (!this.#signals.includes(signal)) Deno.addSignalListener(signal, () => {});
    }
  }

  /** Starts to pass signals on, once the witness is ready for them. Until then they act on badguys itself. */
  async listen(): Promise<void> {
    await this.#witness.catchUp();
    for (const signal of this.#signals) {
      Deno.addSignalListener(signal, () => this.#queue = this.#queue.then(() => this.#relay(signal)));
    }
  }

  async #relay(signal: Deno.Signal): Promise<void> {
    const wasSentToGroup = await this.#witness.saw(signal);
    if (wasSentToGroup) this.#sentToGroup.add(signal);
    this.tell({ signal, wasSentToGroup });

    // Until the command starts, Ctrl-Z stops the keeper too, which then cannot say so.
    const isKeeperInJob = (): boolean => posix.getpgid(this.keeperPid) === posix.getpgid(0);
    if (signal === "SIGTSTP" && wasSentToGroup && isKeeperInJob()) suffer(numberOf(signal));
  }

  /** Call it before this process stops. The SIGCONT that resumes the job would hide a Ctrl-Z from a slow witness. */
  prepareToStop(): Promise<void> {
    return this.#queue = this.#queue.then(() => this.#witness.catchUp());
  }

  /** Whether the whole group has had a signal, even if this process has not heard of it yet. */
  async groupHad(signal: Deno.Signal): Promise<boolean> {
    await (this.#queue = this.#queue.then(async () => {
      if (await this.#witness.saw(signal)) this.#sentToGroup.add(signal);
    }));
    return this.#sentToGroup.has(signal);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#witness[Symbol.asyncDispose]();
  }
}
