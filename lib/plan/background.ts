import { entryAt } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import { waitUntil } from "../base/time.ts";
import { type Command, describeExit } from "../process/command.ts";
import { evidenceOf } from "../safety/launcher.ts";
import { checkExpectations } from "./expectations.ts";
import { checkMatcher } from "./matcher.ts";
import { observeCommand } from "./observe.ts";
import type { Stage } from "./stage.ts";
import type { CmdStep, Matcher, ReadyTable, StopStep } from "./types.ts";

const DEFAULT_STOP_SECONDS = 10;

async function isReady(stage: Stage, ready: Matcher | ReadyTable, command: Command): Promise<boolean> {
  const holds = async (matcher: Matcher | undefined, stream: "stdout" | "stderr"): Promise<boolean> =>
    matcher === undefined || await checkMatcher(matcher, command[stream], stream) === undefined;
  if (typeof ready !== "object" || !("path" in ready || "stdout" in ready || "stderr" in ready)) {
    return await holds(ready as Matcher, "stdout") || await holds(ready as Matcher, "stderr");
  }
  return (ready.path === undefined || entryAt(stage.resolve(ready.path)) !== undefined) &&
    await holds(ready.stdout, "stdout") && await holds(ready.stderr, "stderr");
}

/** Starts a background command, and waits until it is ready. */
export async function startBackground(stage: Stage, step: CmdStep, id: string): Promise<void> {
  const command = stage.launcher.start(step.argv, step);
  stage.background.set(id, command);
  const { ready, timeoutSeconds = Infinity } = step;
  if (ready === undefined) return;
  await waitUntil(
    timeoutSeconds,
    () => stage.isAborted || command.exit !== undefined || isReady(stage, ready, command),
  );
  if (stage.isAborted) return;
  if (command.exit) await command.finish();
  if (await isReady(stage, ready, command)) return;
  stage.background.delete(id);
  const failure = new TestFailure({
    kind: command.exit ? "assertion" : "timeout",
    summary: command.exit ? `"${id}" ended before it was ready` : `"${id}" was not ready after ${timeoutSeconds}s`,
    expected: `ready: ${quote(ready)}`,
    actual: command.exit ? describeExit(command.exit) : "still running",
    ...evidenceOf(command),
    fix: "read its output for the reason, or correct what the step waits for",
  });
  await command.end();
  throw failure;
}

/** Runs a `stop` step. */
export async function stopBackground(stage: Stage, step: StopStep): Promise<void> {
  const { stop: id, signal = "SIGTERM", timeoutSeconds = DEFAULT_STOP_SECONDS } = step;
  const command = stage.background.get(id);
  if (!command) {
    const fix = "use the background id of an earlier step, once";
    throw new TestFailure({ kind: "error", summary: `nothing runs in the background as "${id}"`, fix });
  }
  stage.background.delete(id);
  const hadEnded = command.exit !== undefined;
  stage.record.note(hadEnded ? `"${id}" has already ended` : `sending ${signal} to "${id}"`);
  command.signal(signal as Deno.Signal);
  await stage.launcher.finish(command, timeoutSeconds);
  if (stage.isAborted) return;
  observeCommand(stage, command);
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
  await checkExpectations(stage, diedAsAsked ? { ...step, expectSignal: signal } : step, command);
}

/** Ends the background commands that no step stopped. One that failed by itself meanwhile fails the test. */
export async function endBackground(stage: Stage): Promise<void> {
  const left = [...stage.background];
  // Teardown can come round again, and must not take what it ended for a crash.
  stage.background.clear();
  await Promise.all(left.map(async ([id, command]) => {
    if (command.exit && command.exit.code !== 0 && !stage.isAborted) {
      stage.record.add({
        kind: "assertion",
        summary: `the background command "${id}" ended by itself: ${describeExit(command.exit)}`,
        ...evidenceOf(command),
        fix: "if that is expected, say so in a stop step; otherwise read its output for the reason",
      });
    }
    // One that has exited may have left a daemon. That is not the background command, and counts as a leak.
    if (!command.exit) await command.end();
  }));
}
