// The checks that concern the order of steps.
import type * as z from "../../deps/zod.ts";
import { complaint } from "../../input/schema.ts";
import type { Step } from "../step_types.ts";

/** The id of the background command that a step ends, if it does. */
export function endedBy(step: Step): string | undefined {
  if ("stop" in step) return step.stop;
  return "wait" in step ? step.wait : undefined;
}

/** A check for `superRefine`. With `followsSetup`, background commands may be running before the first step. */
export function checkSequence(followsSetup: boolean): (steps: readonly Step[], context: z.RefinementCtx) => void {
  return (steps, context) => {
    const running = new Set<string>();
    let swept = 0;

    steps.forEach((step, index) => {
      const refuse = (what: string, fix: string): void =>
        context.addIssue({ code: "custom", path: [index], message: complaint(what, fix) });

      const ended = endedBy(step);
      if (ended !== undefined && !running.delete(ended) && !followsSetup) {
        refuse(`nothing runs in the background as "${ended}"`, "use the background id of an earlier step, once");
      }

      if (!("argv" in step || "shell" in step)) return;
      if (step.faults && ++swept > 1) refuse("only one step of a test can have faults", "move it to a test of its own");
      if (step.background === undefined) return;
      if (running.has(step.background)) refuse(`"${step.background}" is still running`, "give this one another id");
      running.add(step.background);
    });
  };
}
