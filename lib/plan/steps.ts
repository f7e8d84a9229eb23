import { isTable } from "../base/data.ts";
import { TestFailure } from "../base/problem.ts";
import { shellLine } from "../base/text.ts";
import { startBackground, stopBackground } from "./background.ts";
import { checkExpectations } from "./expectations.ts";
import { expectContent, expectNoPath, expectPath, writeFile } from "./file_steps.ts";
import { observeCommand } from "./observe.ts";
import { guardHiddenState, sendRequest } from "./session.ts";
import type { Stage } from "./stage.ts";
import type { CmdStep, Context, FuncStep, Step } from "./types.ts";

function requestSweep(stage: Stage, { argv, faults, accept = [] }: CmdStep): void {
  if (!faults) return;
  if (stage.workdir !== stage.scratch || stage.job.meta.makesCommit) {
    throw new TestFailure({
      kind: "error",
      summary: "a step with faults runs many times, so its test must work in scratch and must not commit",
      fix: `set workdir = "scratch" on the test, and build what it needs there`,
    });
  }
  stage.record.extras.sweep = { step: stage.record.estate.step!, command: stage.mask(shellLine(argv)), faults, accept };
}

async function runCommand(stage: Stage, step: CmdStep): Promise<void> {
  guardHiddenState(stage, step.stdin);
  if (step.background !== undefined) return await startBackground(stage, step, step.background);
  requestSweep(stage, step);
  const command = await stage.launcher.run(step.argv, step);
  if (stage.isAborted) return;
  observeCommand(stage, command);
  // First, because a blocked command is the usual reason for what else went wrong.
  stage.record.add(...stage.host.journal.take());
  await checkExpectations(stage, step, command);
  stage.launcher.release(command);
}

/** Whether a function handed back work, which nothing would ever do. */
function isUndoneWork(value: unknown): boolean {
  const isStep = (one: unknown): boolean =>
    isTable(one) &&
    (Array.isArray(one.argv) || Array.isArray(one.steps) || typeof one.fn === "function" || "pathExists" in one ||
      "pathAbsent" in one || "content" in one && ("file" in one || "write" in one));
  return [value].flat().some(isStep) || /Generator]$/.test(Object.prototype.toString.call(value));
}

/** What is wrong with a function's result, if it shows that the author expected something to be done with it. */
function misuseIn(result: unknown): { summary: string; fix: string } | undefined {
  if (result === false) {
    return {
      summary: "the function returned false",
      fix: "a function step checks by throwing, as node:assert does; return nothing",
    };
  }
  if (typeof result === "function") {
    return { summary: "the function returned a function, which would never run", fix: "call it; return nothing" };
  }
  if (!isUndoneWork(result)) return undefined;
  return {
    summary: "the function returned steps or a generator, which would never run",
    fix: "put steps in the plan, or await ctx.runner.run(argv) in the function; return nothing",
  };
}

async function runFunction(stage: Stage, step: FuncStep, context: Context): Promise<void> {
  stage.record.note(`step ${stage.record.estate.step}`);
  // If the function never returns, the coordinator must be able to name it.
  stage.record.saveEstate();
  const misuse = misuseIn(await step.fn(context));
  if (misuse) throw new TestFailure({ kind: "error", ...misuse });
}

function runStep(stage: Stage, step: Step, context: Context | undefined): unknown {
  if ("argv" in step) return runCommand(stage, step);
  if ("stop" in step) return stopBackground(stage, step);
  if ("request" in step) return sendRequest(stage, step);
  if ("fn" in step) return runFunction(stage, step, context!);
  const { name: _, ...fields } = step;
  stage.record.note(Object.entries(fields)[0].join(" "));
  if ("pathExists" in step) return expectPath(stage, step.pathExists);
  if ("pathAbsent" in step) return expectNoPath(stage, step.pathAbsent);
  if ("write" in step) return writeFile(stage, step);
  if ("file" in step) return expectContent(stage, step);
  return stage.stubs.check(step);
}

/** Runs steps in order, until one fails. `prefix` goes before their numbers in reports. */
export async function runSteps(stage: Stage, steps: readonly Step[], context?: Context, prefix = ""): Promise<void> {
  const { record, host } = stage;
  const earlierProblems = prefix === "" ? 0 : record.problems.length;
  for (const [index, step] of steps.entries()) {
    if (stage.isAborted || record.problems.length > earlierProblems || record.extras.skipReason !== undefined) return;
    record.stepNumber = index + 1;
    record.estate.step = `${prefix}${index + 1} of ${steps.length}${step.name ? ` (${step.name})` : ""}`;
    if (host.runSweptStep && "argv" in step && step.faults) return await host.runSweptStep(stage, step, context);
    await runStep(stage, step, context);
    if ("fn" in step) record.add(...host.journal.take());
  }
}
