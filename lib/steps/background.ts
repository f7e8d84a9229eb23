import { entryAt } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import { waitUntil } from "../base/time.ts";
import { checkMatcher } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Matcher, ReadyTable } from "../model/step_types.ts";
import { type Command, describeExit } from "../process/command.ts";
import { settle } from "../process/settling.ts";
import { evidenceOf } from "../safety/launcher.ts";
import type { StepContext } from "./context.ts";
import { finishDialog, startCommand } from "./start.ts";

async function isReady(test: StepContext, ready: Matcher | ReadyTable, command: Command): Promise<boolean> {
  const holds = async (matcher: Matcher | undefined, stream: "stdout" | "stderr"): Promise<boolean> =>
    matcher === undefined || await checkMatcher(matcher, command[stream], stream) === undefined;
  if (typeof ready !== "object" || !("path" in ready || "stdout" in ready || "stderr" in ready)) {
    return await holds(ready as Matcher, "stdout") || await holds(ready as Matcher, "stderr");
  }
  return (ready.path === undefined || entryAt(test.resolve(ready.path)) !== undefined) &&
    await holds(ready.stdout, "stdout") && await holds(ready.stderr, "stderr");
}

/** Starts a background command, and waits until it is ready. */
export async function startBackground(test: StepContext, step: ParsedStep<"command">, id: string): Promise<void> {
  const command = await startCommand(test, step);
  await finishDialog(command);
  test.background.set(id, command);
  const { ready, timeoutSeconds = Infinity } = step;
  if (ready === undefined) return;
  await waitUntil(
    timeoutSeconds,
    () => test.isAborted || command.exit !== undefined || isReady(test, ready, command),
  );
  if (test.isAborted) return;
  if (command.exit) await command.finish();
  if (await isReady(test, ready, command)) return;
  test.background.delete(id);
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

/** Ends the background commands that no step stopped. One that failed by itself meanwhile fails the test. */
export async function endBackground(test: StepContext): Promise<void> {
  const left = [...test.background];
  // Teardown may run twice. The second time, a command that we ended must not look like a crash.
  test.background.clear();
  await Promise.all(left.map(async ([id, command]) => {
    if (!test.isAborted) await settle(command);
    if (command.exit && command.exit.code !== 0 && !test.isAborted) {
      test.record.add({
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
