import { TestFailure } from "../base/problem.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Command } from "../process/command.ts";
import { evidenceOf } from "../safety/launcher.ts";
import { checkContent } from "./checks/expectations.ts";
import type { StepContext } from "./context.ts";

/** The command that got a fault. */
interface FaultedRun {
  command: Command;
  /** Its streams were made one, for the checks of `output` that another run had to leave out. */
  isForOutput: boolean;
  /** Asks for such a run. */
  onUnknownOrder(): void;
}

const faultedRuns = new WeakMap<StepContext, FaultedRun>();

/** Keeps the command that got a fault, for the `faulted` steps that follow it. */
export function rememberFaultedRun(test: StepContext, run: FaultedRun): void {
  faultedRuns.set(test, run);
}

/** Checks what the faulted run printed, if it ended in the way that the step names. After a clean run it does nothing. */
export async function runFaulted(test: StepContext, step: ParsedStep<"faulted">): Promise<void> {
  const run = faultedRuns.get(test);
  if (!run) return;

  const { command } = run;
  const ending = command.exit?.code === 0 ? "succeeded" : "failed";
  if (step.faulted !== "any" && step.faulted !== ending) return;

  const check = async (name: "stdout" | "stderr" | "output", content: Command["stdout"]): Promise<void> => {
    const found = await checkContent(test, step[name], content, name);
    if (found) throw new TestFailure({ ...found, ...evidenceOf(command) });
  };

  const { stdout, stderr } = command;
  if (!run.isForOutput) {
    await check("stdout", stdout);
    await check("stderr", stderr);
  }

  if (step.output === undefined) return;
  if (stdout.size > 0 && stderr.size > 0) run.onUnknownOrder();
  else await check("output", stdout.size > 0 ? stdout : stderr);
}
