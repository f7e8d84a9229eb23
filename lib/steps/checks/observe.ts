import { clip, shellLine } from "../../base/text.ts";
import type { Content } from "../../process/capture.ts";
import type { Command } from "../../process/command.ts";
import { lineWindows } from "../../process/line_windows.ts";
import type { StepContext } from "../context.ts";
import { spellBytes } from "./snapshot.ts";

const MOST_KEPT_BYTES = 1024 * 1024;

/** A running checksum of text (two lanes of FNV-1a). It only has to notice an accidental difference. */
function checksum(text: string, [low, high] = [0x811c9dc5, 0x01000193]): [number, number] {
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x5bd1e995) ^ high >>> 15;
  }
  return [low >>> 0, high >>> 0];
}

/** Content as masked text. What lies past the first megabyte is reduced to a checksum, so that it still counts. */
export function maskedText(test: StepContext, content: Content): string {
  let head = "";
  let sum: [number, number] | undefined;
  for (const window of lineWindows(content)) {
    const text = test.mask(spellBytes(window));
    const room = Math.max(0, MOST_KEPT_BYTES - head.length);
    head += text.slice(0, room);
    if (text.length > room) sum = checksum(text.slice(room), sum);
  }
  return sum ? `${head}\n… and more, with checksum ${sum.join("-")}\n` : head;
}

/** Keeps what a finished command gave, if runs are to be compared. Teardown's commands do not count. */
export function observeCommand(test: StepContext, command: Command): void {
  if (!test.settings.observe || test.phase !== "plan" || !command.exit) return;
  const step = test.record.teardown.step;
  test.record.observations.push({
    step: `${step ? `step ${step}, ` : ""}${clip(test.mask(shellLine(command.argv)), 200)}`,
    values: {
      exit_code: command.exit.code,
      signal: command.exit.signal,
      stdout: maskedText(test, command.stdout),
      stderr: maskedText(test, command.stderr),
    },
  });
}

/** Keeps a target's reply likewise. */
export function observeReply(test: StepContext, description: string, reply: unknown): void {
  if (!test.settings.observe || test.phase !== "plan") return;
  const step = test.record.teardown.step;
  const masked = JSON.parse(JSON.stringify(reply), (_, value) => typeof value === "string" ? test.mask(value) : value);
  test.record.observations.push({
    step: test.mask(`${step ? `step ${step}, ` : ""}${description}`),
    values: { reply: masked },
  });
}
