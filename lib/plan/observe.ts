import { clip, shellLine } from "../base/text.ts";
import type { Content } from "../process/capture.ts";
import type { Command } from "../process/command.ts";
import { lineWindows } from "./line_windows.ts";
import { spellBytes } from "./snapshot.ts";
import type { Stage } from "./stage.ts";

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
export function maskedText(stage: Stage, content: Content): string {
  let head = "";
  let sum: [number, number] | undefined;
  for (const window of lineWindows(content)) {
    const text = stage.mask(spellBytes(window));
    const room = Math.max(0, MOST_KEPT_BYTES - head.length);
    head += text.slice(0, room);
    if (text.length > room) sum = checksum(text.slice(room), sum);
  }
  return sum ? `${head}\n… and more, with checksum ${sum.join("-")}\n` : head;
}

/** Keeps what a finished command gave, if runs are to be compared. Teardown's commands do not count. */
export function observeCommand(stage: Stage, command: Command): void {
  const { observe } = stage.job;
  if (!observe || stage.phase !== "plan" || !command.exit) return;
  const read = (content: Content): string =>
    observe === "raw" ? content.text(Math.max(0, content.size - MOST_KEPT_BYTES)) : maskedText(stage, content);
  const step = stage.record.estate.step;
  stage.record.observations.push({
    step: `${step ? `step ${step}, ` : ""}${clip(stage.mask(shellLine(command.argv)), 200)}`,
    values: {
      exit_code: command.exit.code,
      signal: command.exit.signal,
      stdout: read(command.stdout),
      stderr: read(command.stderr),
    },
  });
}

/** Keeps a target's reply likewise. */
export function observeReply(stage: Stage, description: string, reply: unknown): void {
  if (!stage.job.observe || stage.phase !== "plan") return;
  const step = stage.record.estate.step;
  const masked = JSON.parse(JSON.stringify(reply), (_, value) => typeof value === "string" ? stage.mask(value) : value);
  stage.record.observations.push({
    step: stage.mask(`${step ? `step ${step}, ` : ""}${description}`),
    values: { reply: masked },
  });
}
