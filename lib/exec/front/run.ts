import { Refusal } from "../../base/errors.ts";
import { LaneProcesses } from "../../pool/strays.ts";
import { endProcesses } from "../../process/family.ts";
import { isStopped } from "../posix.ts";
import type { ExecResult, Orders } from "../protocol.ts";
import { IGNORED_SIGNALS } from "./ignored_signals.ts";
import { numberOf, SignalRelay, suffer } from "./job_control.ts";
import { startKeeper, type ToKeeper } from "./start_keeper.ts";

/** How a run went, as the front saw it. */
export interface FrontResult extends ExecResult {
  /** The command died of a SIGINT to the whole job, as from Ctrl-C. */
  diedOfCtrlC: boolean;
}

/** Waits for the keeper's result; undefined if it dies without one. */
async function follow(channel: ToKeeper, relay: SignalRelay): Promise<ExecResult | undefined> {
  for (let message; (message = await channel.next()) !== undefined;) {
    if (message.type === "finished") return message.result;
    if (message.type === "refused") throw new Refusal(message.message, message.fix);

    await relay.prepareToStop();
    // This is old news if the whole job was stopped, and has been resumed since.
    if (!isStopped(message.pid)) continue;
    suffer(message.signal);
    channel.send({ signal: "SIGCONT", wasSentToGroup: !isStopped(message.pid) });
  }
  return undefined;
}

/** With the keeper dead, what the command started has become this process's to end. */
async function takeOver(keeper: Deno.ChildProcess, orders: Orders): Promise<ExecResult> {
  const { code, signal } = await keeper.status;
  const strays = new LaneProcesses(keeper.pid, `/keeper/${keeper.pid}`);
  await endProcesses(() => strays.find(), orders.killGraceSeconds);

  const problem = {
    kind: "error",
    summary: `the process that guards the command ended early (${signal ?? `exit code ${code}`})`,
    details: "The command was ended with all that it started. What the guards had found is lost.",
    fix: "run it again",
  } as const;
  return { exitCode: code || 1, problems: [problem], notes: [] };
}

/** Runs a command under the guards. `prepare` is called while the keeper boots. */
export async function runGuarded(prepare: () => Omit<Orders, "frontPid" | "ignoredSignals">): Promise<FrontResult> {
  const { keeper, channel } = startKeeper();
  try {
    const orders = { ...prepare(), frontPid: Deno.pid, ignoredSignals: [...IGNORED_SIGNALS] };
    await using relay = new SignalRelay((notice) => channel.send(notice));
    channel.send(orders);

    const result = await follow(channel, relay) ?? await takeOver(keeper, orders);
    await keeper.status;
    await relay.settled;
    return { ...result, diedOfCtrlC: result.signal === numberOf("SIGINT") && relay.sentToGroup.has("SIGINT") };
  } catch (error) {
    // The keeper takes this for the front's death, and ends whatever it has started.
    channel.close();
    await keeper.status;
    throw error;
  }
}
