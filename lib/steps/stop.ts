import { TestFailure } from "../base/problem.ts";
import type { ParsedStep } from "../model/plan.ts";
import { type Command, describeExit } from "../process/command.ts";
import { signal as sendSignal } from "../process/family.ts";
import { settle } from "../process/settling.ts";
import { evidenceOf } from "../safety/launcher.ts";
import { checkExpectations } from "./checks/expectations.ts";
import { observeCommand } from "./checks/observe.ts";
import type { StepContext } from "./context.ts";

const DEFAULT_STOP_SECONDS = 10;

/** Takes a command off the list of those that run in the background. */
export function takeBackground(test: StepContext, id: string): Command {
  const command = test.background.get(id);
  if (!command) {
    const fix = "use the background id of an earlier step, once";
    throw new TestFailure({ kind: "error", summary: `nothing runs in the background as "${id}"`, fix });
  }
  test.background.delete(id);
  return command;
}

/** Every command leads a process group, whose id is its own. */
function signalGroup(command: Command, name: Deno.Signal): void {
  if (!command.exit) sendSignal(-command.pid, name);
}

/** Signals a background command, and checks how it ends. */
export async function runStop(test: StepContext, step: ParsedStep<"stop">): Promise<void> {
  const { stop: id, signal = "SIGTERM", timeoutSeconds = DEFAULT_STOP_SECONDS } = step;
  const command = takeBackground(test, id);

  // A step that expects something of the signal may well mean to interrupt work, so only a bare one waits.
  const expectations = [step.signal, step.expectSignal, step.expectRc, step.stdout, step.stderr, step.output];
  if (!step.group && expectations.every((one) => one === undefined)) await settle(command);

  const hadEnded = command.exit !== undefined;
  test.record.note(hadEnded ? `"${id}" has already ended` : `sending ${signal} to "${id}"`);
  if (step.group) signalGroup(command, signal as Deno.Signal);
  else command.signal(signal as Deno.Signal);
  await test.launcher.finish(command, timeoutSeconds);
  if (test.isAborted) return;
  observeCommand(test, command, step);

  // A step that names a signal tests the answer to it, which a command that had ended never gave.
  if (hadEnded && step.signal !== undefined) {
    throw new TestFailure({
      kind: "assertion",
      summary: `"${id}" had ended before ${signal} could be sent: ${describeExit(command.exit!)}`,
      ...evidenceOf(command),
      fix: "read its output for the reason; if it may end by itself, remove signal from this step",
    });
  }

  // With nothing said, both usual answers to a signal will do: a clean exit, or dying of it.
  const diedAsAsked = step.expectRc === undefined && step.expectSignal === undefined && command.exit!.signal === signal;
  await checkExpectations(test, diedAsAsked ? { ...step, expectSignal: signal } : step, command);
}
