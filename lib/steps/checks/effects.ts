// The checks on a command that need something to have been prepared when it started, and its captures.
import { TestFailure } from "../../base/problem.ts";
import { quote } from "../../base/text.ts";
import { readWholeFolder } from "../../isolation/folder_state.ts";
import { compilePattern, type Mismatch, mismatch, tooLarge } from "../../model/matcher.ts";
import type { Expectations } from "../../model/step_types.ts";
import type { Command } from "../../process/command.ts";
import type { StepContext } from "../context.ts";
import { startOf } from "../start.ts";
import { checkChanges } from "./changes.ts";

/** Refuses a check that the step which ends a background command asks for, but that its start rules out. */
export function refuseUnprepared(step: Expectations, command: Command): void {
  const { isMerged, scratchBefore } = startOf(command);
  const refuse = (summary: string, fix: string): never => {
    throw new TestFailure({ kind: "error", summary, fix });
  };

  if (step.screen !== undefined && !command.terminal) {
    refuse("screen is checked, but the command has no terminal", "add tty = true to the step that starts it");
  }
  if (isMerged && (step.stdout !== undefined || step.stderr !== undefined)) {
    refuse("the command's streams are one, so neither can be checked alone", "check output");
  }
  if ((step.output !== undefined && !isMerged) || (step.changes !== undefined && !scratchBefore)) {
    refuse("output and changes need the command to start in the same list of steps", "move the step that starts it");
  }
}

/** Checks what a command changed in scratch, if its step says. */
export function checkScratch(test: StepContext, { changes }: Expectations, command: Command): Mismatch | undefined {
  return changes && checkChanges(changes, startOf(command).scratchBefore!, readWholeFolder(test.scratch));
}

/** Keeps the first group of each pattern, or its whole match if it has none, for later steps. */
export function captureValues(
  test: StepContext,
  { capture = {} }: Expectations,
  { stdout }: Command,
): Mismatch | undefined {
  for (const [name, source] of Object.entries(capture)) {
    const oversized = tooLarge(stdout, "stdout", "capture");
    if (oversized) return oversized;

    const regex = compilePattern(source);
    const match = new RegExp(regex).exec(stdout.text());
    const value = match?.[match.length > 1 ? 1 : 0];
    if (value === undefined) {
      return mismatch(`nothing to capture as ${name}`, `stdout matching ${regex}`, quote(stdout.text(0, 1000)));
    }
    test.values.captured[name] = value;
  }
  return undefined;
}
