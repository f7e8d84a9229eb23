import { Refusal } from "../../base/errors.ts";
import { LaneProcesses } from "../../pool/strays.ts";
import { endProcesses } from "../../process/family.ts";
import { isStopped } from "../posix.ts";
import { type ExecResult, type Orders, PASSED_ON } from "../protocol.ts";
import { withGitHint } from "./git_hint.ts";
import { IGNORED_SIGNALS } from "./ignored_signals.ts";
import { numberOf, SignalRelay, suffer } from "./job_control.ts";
import { startKeeper, type ToKeeper } from "./start_keeper.ts";

/** How a run went, as the front saw it. */
interface FrontResult extends ExecResult {
  /** The command died of a SIGINT to the whole job, as from Ctrl-C. */
  diedOfCtrlC: boolean;
}

/** Waits for the keeper's result. If it dies without one, this tells whether it may have started the command. */
async function follow(channel: ToKeeper, relay: SignalRelay): Promise<ExecResult | { hasStarted: boolean }> {
  let hasStarted = false;

  for (let message; (message = await channel.next()) !== undefined;) {
    if (message.type === "finished") return message.result;
    if (message.type === "refused") throw new Refusal(message.message, message.fix);
    if (message.type === "starting") {
      hasStarted = true;
      continue;
    }

    await relay.prepareToStop();
    // This is old news if the whole job was stopped, and has been resumed since.
    if (!isStopped(message.pid)) continue;
    suffer(message.signal);
    channel.send({ signal: "SIGCONT", wasSentToGroup: !isStopped(message.pid) });
  }
  return { hasStarted };
}

/** With the keeper dead, what the command started has become this process's to end. */
async function takeOver(keeper: Deno.ChildProcess, orders: Orders, hasStarted: boolean): Promise<ExecResult> {
  const { code, signal } = await keeper.status;
  // Until the start it is in the user's job, and dies of Ctrl-C in the command's place.
  if (!hasStarted && PASSED_ON.some((one) => one === signal)) {
    return { exitCode: code, signal: numberOf(signal!), problems: [], notes: [] };
  }

  const strays = new LaneProcesses(keeper.pid, `/keeper/${keeper.pid}`);
  await endProcesses(() => strays.find(), orders.killGraceSeconds);

  const problem = {
    kind: "error",
    summary: `the process that guards the command ended early (${signal ?? `exit code ${code}`})`,
    details: hasStarted
      ? "The command was ended with all that it started. What the guards had found is lost."
      : "The command was not started.",
    fix: "run it again",
  } as const;
  return { exitCode: code || 1, problems: [problem], notes: [] };
}

/** Runs a command under the guards. `prepare` is called while the keeper boots. */
export async function runGuarded(prepare: () => Omit<Orders, "frontPid" | "ignoredSignals">): Promise<FrontResult> {
  const { keeper, channel } = startKeeper();
  try {
    await using relay = new SignalRelay(keeper.pid, (notice) => channel.send(notice));
    const orders = { ...prepare(), frontPid: Deno.pid, ignoredSignals: [...IGNORED_SIGNALS] };
    await relay.listen();
    channel.send(orders);

    const end = await follow(channel, relay);
    const result = "hasStarted" in end ? await takeOver(keeper, orders, end.hasStarted) : end;
    await keeper.status;

    const diedOfCtrlC = result.signal === numberOf("SIGINT") && await relay.groupHad("SIGINT");
    return { ...result, problems: withGitHint(result.problems, orders.repo), diedOfCtrlC };
  } catch (error) {
    // The keeper takes this for the front's death, and ends whatever it has started.
    channel.close();
    await keeper.status;
    throw error;
  }
}
