// Starts the command of a step, with all that its checks need prepared.
import { entryAt, isFolder, isWithin } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { type FolderState, readWholeFolder } from "../isolation/folder_state.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Command } from "../process/command.ts";
import type { Terminal } from "../process/io/terminal.ts";
import type { Wiring } from "../process/wiring.ts";
import { describeAbsence, inspect } from "./checks/paths.ts";
import type { StepContext } from "./context.ts";
import { holdDialog } from "./scene/dialog.ts";

/** What was noted as a command started. */
interface StartNotes {
  /** Whether its stdout holds both streams. */
  isMerged: boolean;
  scratchBefore?: FolderState;
  /** Settles when all its prompts are answered. */
  dialog?: Promise<void>;
}

const starts = new WeakMap<Command, StartNotes>();

/** What `startCommand` noted. */
export function startOf(command: Command): StartNotes {
  return starts.get(command) ?? { isMerged: false };
}

function inputFile(test: StepContext, written: string): string {
  const path = test.resolve(written);
  const isMissing = path !== "/dev/null" && inspect(path, () => !entryAt(path) || isFolder(path));
  if (!isMissing) return path;

  const summary = `there is no file ${written} for stdin: ${describeAbsence(path)}`;
  throw new TestFailure({ kind: "error", summary, fix: "correct the path, which is relative to the working folder" });
}

async function openTerminal({ tty }: ParsedStep<"command">): Promise<Terminal> {
  const { Terminal } = await import("../process/io/terminal.ts");
  const { rows = 24, cols = 80 } = typeof tty === "object" ? tty : {};
  return new Terminal({ rows, cols });
}

/** A check on scratch would always hold for a command that has nothing to do with it. */
function readScratch(test: StepContext, { argv, cwd = ".", env = {} }: ParsedStep<"command">): FolderState {
  const words = [...argv, ...Object.values({ ...test.env, ...env })];
  if (isWithin(test.resolve(cwd), test.scratch) || words.some((word) => word && word.includes(test.scratch))) {
    return readWholeFolder(test.scratch);
  }
  throw new TestFailure({
    kind: "error",
    summary: "changes looks at scratch, but this command works elsewhere",
    fix: `set workdir = "scratch" on the test, or point the command at scratch`,
  });
}

/** Starts a step's command, or `argv` in its place. */
export async function startCommand(
  test: StepContext,
  step: ParsedStep<"command">,
  argv: readonly string[] = step.argv,
): Promise<Command> {
  const wiring: Wiring = {};
  if (step.stdinFile !== undefined) wiring.stdinFile = inputFile(test, step.stdinFile);
  if (step.output !== undefined || step.checkedLater?.output) wiring.mergesOutput = true;

  const checksChanges = step.changes !== undefined || step.checkedLater?.changes;
  const scratchBefore = checksChanges ? readScratch(test, step) : undefined;

  let { env } = step;
  if (step.tty || step.dialog) {
    wiring.terminal = await openTerminal(step);
    env = { TERM: test.env.TERM ?? "xterm-256color", ...env };
  }

  let command: Command;
  try {
    command = test.launcher.start(argv, { ...step, env, wiring: Object.keys(wiring).length > 0 ? wiring : undefined });
  } catch (error) {
    wiring.terminal?.close();
    throw error;
  }

  const dialog = step.dialog && holdDialog(test, command, step);
  // A caller that judges the command in its own way, as a sweep does, never asks how the dialog went.
  dialog?.catch(() => {});
  starts.set(command, { isMerged: Boolean(wiring.mergesOutput || wiring.terminal), scratchBefore, dialog });
  return command;
}

/** Waits until a command's prompts are answered. If one does not come, the command is ended. */
export async function finishDialog(command: Command): Promise<void> {
  try {
    await startOf(command).dialog;
  } catch (error) {
    await command.end();
    throw error;
  }
}
