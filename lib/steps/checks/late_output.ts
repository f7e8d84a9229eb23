// Something that a command left behind may print after the command was judged. That output counts too.
import { TestFailure } from "../../base/problem.ts";
import { waitUntil } from "../../base/time.ts";
import type { Command } from "../../process/command.ts";
import { evidenceOf } from "../../safety/launcher.ts";
import type { StepContext } from "../context.ts";

/** Every writer has ended by the time of the wait, so this only bounds a pipe that a stranger holds. */
const DRAIN_SECONDS = 1;

const pending = new WeakMap<StepContext, (() => Promise<void>)[]>();

/** Makes a check once more at teardown, if the command's output grows until then. */
export function checkAgainIfOutputGrows(test: StepContext, command: Command, check: () => unknown): void {
  if (command.isDrained) return;
  const { record } = test;
  const size = (): number => command.stdout.size + command.stderr.size;
  const judgedSize = size();
  const { stepNumber, teardown: { step, stepList } } = record;

  if (!pending.has(test)) pending.set(test, []);
  pending.get(test)!.push(async () => {
    await waitUntil(DRAIN_SECONDS, () => command.isDrained);
    if (size() === judgedSize) return;

    record.beginStep(stepNumber, `${step ?? "a command"}, after it had ended`, undefined, stepList);
    try {
      await check();
    } catch (error) {
      record.addError(error);
    }
    record.endSteps();
  });
}

/** Test code's checks cannot be made again. So a stream that it has read must not grow afterwards. */
export function watchResult(test: StepContext, command: Command, result: { stdout: string; stderr: string }): void {
  if (command.isDrained) return;
  for (const name of ["stdout", "stderr"] as const) {
    const [text, size] = [result[name], command[name].size];
    let wasRead = false;
    const get = (): string => {
      wasRead = true;
      return text;
    };
    Object.defineProperty(result, name, { get, enumerable: true });

    checkAgainIfOutputGrows(test, command, () => {
      if (!wasRead || command[name].size === size) return;
      throw new TestFailure({
        kind: "assertion",
        summary: `more ${name} came after the test's code had read it, from something that the command left running`,
        ...evidenceOf(command),
        fix: "make the command wait for what it starts, or send that output elsewhere",
      });
    });
  }
}

/** Makes those checks. Call it once all of the test's processes have ended. */
export async function checkLateOutput(test: StepContext): Promise<void> {
  for (const check of pending.get(test)?.splice(0) ?? []) {
    if (!test.isAborted) await check();
  }
}
