import { Buffer } from "node:buffer";
import { TestFailure } from "../../base/problem.ts";
import { quote } from "../../base/text.ts";
import { now, waitUntil } from "../../base/time.ts";
import { KEYS } from "../../model/keys.ts";
import { endOfMatch, passes } from "../../model/matcher.ts";
import type { CommandFields, Matcher } from "../../model/step_types.ts";
import { Capture, MOST_IN_MEMORY_BYTES } from "../../process/capture.ts";
import { type Command, describeExit } from "../../process/command.ts";
import { evidenceOf } from "../../safety/launcher.ts";
import type { StepContext } from "../context.ts";

/** How long each prompt is waited for, in a step with no timeout of its own. */
const PROMPT_SECONDS = 10;

function neverCame(command: Command, expect: Matcher, turn: number, seconds: number): TestFailure {
  const when = command.exit ? "before the command ended" : `within ${seconds}s`;
  return new TestFailure({
    kind: command.exit ? "assertion" : "timeout",
    summary: `the prompt ${quote(expect)} did not come ${when}`,
    expected: `${quote(expect)}, for turn ${turn} of the dialog`,
    actual: command.exit ? describeExit(command.exit) : "still running",
    ...evidenceOf(command),
    fix: `make expect fit what the screen shows${
      command.exit ? "" : "; for a slow tool, give the step a longer timeout"
    }`,
  });
}

function didNotWait(command: Command, turn: string): TestFailure {
  return new TestFailure({
    kind: "assertion",
    summary: `the command ended without waiting for ${turn} of the dialog: ${describeExit(command.exit!)}`,
    ...evidenceOf(command),
    fix: "if it need not ask, remove that turn; otherwise this is a bug in the tool",
  });
}

/** Fails a command that ended by itself with an answer unread. It asked, and then went ahead anyway. */
export function checkAnswerWasRead(command: Command): void {
  if (command.terminal?.ignoredAnswer) throw didNotWait(command, "the last answer");
}

/** Answers the prompts of a command in a terminal. It fails if one does not come, and leaves the command running. */
export async function holdDialog(
  test: StepContext,
  command: Command,
  step: Pick<CommandFields, "dialog" | "timeoutSeconds">,
): Promise<void> {
  const { dialog = [], timeoutSeconds } = step;
  const terminal = command.terminal!;
  const startedAt = now();
  let answered = 0;

  for (const [index, { expect, send, key }] of dialog.entries()) {
    if (expect !== undefined) {
      let unanswered = "";
      const hasCome = (): Promise<boolean> => {
        unanswered = command.stdout.text(answered, MOST_IN_MEMORY_BYTES);
        return passes(expect, Capture.of(unanswered));
      };

      const seconds = timeoutSeconds === undefined ? PROMPT_SECONDS : startedAt + timeoutSeconds - now();
      await waitUntil(seconds, () => test.isAborted || command.exit !== undefined || hasCome());
      if (test.isAborted) return;
      if (command.exit) await command.finish();
      if (!await hasCome()) throw neverCame(command, expect, index + 1, timeoutSeconds ?? PROMPT_SECONDS);

      answered += Buffer.byteLength(unanswered.slice(0, endOfMatch(expect, unanswered)));
    }

    if (send === undefined && key === undefined) continue;
    if (command.exit) throw didNotWait(command, `turn ${index + 1}`);
    terminal.answer((send ?? "") + (key === undefined ? "" : terminal.screen.spellKey(KEYS[key])));
  }
}
