import { spellBytes } from "../../base/spelling.ts";
import { clip, shellLine } from "../../base/text.ts";
import { type ComparedPart, comparedParts } from "../../model/comparison.ts";
import type { Observation, ObservedFiles } from "../../model/job.ts";
import { hasWords } from "../../model/shell_script.ts";
import type { Expectations, Matcher } from "../../model/step_types.ts";
import { type Content, MOST_IN_MEMORY_BYTES } from "../../process/capture.ts";
import type { Command } from "../../process/command.ts";
import { lineWindows } from "../../process/line_windows.ts";
import type { StepContext } from "../context.ts";
import { observeFiles } from "./observe_files.ts";

const MOST_KEPT_BYTES = 1024 * 1024;

/** A compared test keeps more of each stream, since its leeway needs the whole text. This is its budget for that. */
const MOST_KEPT_IN_ALL = 4 * MOST_IN_MEMORY_BYTES;
const keptSoFar = new WeakMap<StepContext, number>();
const sessions = new WeakMap<StepContext, Command[]>();

/** A running checksum of text (two lanes of FNV-1a). It only has to notice an accidental difference. */
function checksum(text: string, [low, high] = [0x811c9dc5, 0x01000193]): [number, number] {
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x5bd1e995) ^ high >>> 15;
  }
  return [low >>> 0, high >>> 0];
}

/** Content as masked text. What lies past the limit is reduced to a checksum, so that it still counts. */
function maskUpTo(test: StepContext, content: Content, limit: number): { text: string; isCut: boolean } {
  let head = "";
  let sum: [number, number] | undefined;
  for (const window of lineWindows(content)) {
    const text = test.mask(spellBytes(window));
    const room = Math.max(0, limit - head.length);
    head += text.slice(0, room);
    if (text.length > room) sum = checksum(text.slice(room), sum);
  }
  return { text: sum ? `${head}\n… and more, with checksum ${sum.join("-")}\n` : head, isCut: sum !== undefined };
}

/** Content as masked text, with a checksum for what lies past the first megabyte. */
export function maskedText(test: StepContext, content: Content): string {
  return maskUpTo(test, content, MOST_KEPT_BYTES).text;
}

/** How much of the next stream to keep. It has only two values, so that equal streams are nearly always cut alike. */
function limitFor(test: StepContext): number {
  const hasRoom = test.meta.compare && (keptSoFar.get(test) ?? 0) < MOST_KEPT_IN_ALL;
  return hasRoom ? MOST_IN_MEMORY_BYTES : MOST_KEPT_BYTES;
}

function observeStreams(
  test: StepContext,
  command: Command,
  observation: Observation,
  streams: readonly ("stdout" | "stderr")[] = ["stdout", "stderr"],
): void {
  for (const stream of streams) {
    const { text, isCut } = maskUpTo(test, command[stream], limitFor(test));
    keptSoFar.set(test, (keptSoFar.get(test) ?? 0) + text.length);
    observation.values[stream] = text;
    if (isCut) (observation.cutStreams ??= []).push(stream);
  }
}

/** Whether a comparison needs a part. `compare = true` needs even those that it leaves out, for its notes. */
function needs({ settings, meta }: StepContext, part: ComparedPart): boolean {
  return settings.observe && (meta.compare === true || comparedParts(meta).includes(part));
}

/** The files as a test leaves them, if a comparison needs them. */
export function observeFinalFiles(test: StepContext): ObservedFiles | undefined {
  return needs(test, "files") ? observeFiles(test) : undefined;
}

/** Remembers the process of a session. Its stderr belongs to no one request, so it is read at the end. */
export function followSession(test: StepContext, command: Command): void {
  if (!needs(test, "stderr") || test.phase !== "plan") return;
  if (!sessions.has(test)) sessions.set(test, []);
  sessions.get(test)!.push(command);
}

/** What those processes wrote to stderr. Call it once they have ended. */
export function observeSessionEnds(test: StepContext): Observation[] | undefined {
  return sessions.get(test)?.map((command, index) => {
    const observation: Observation = { step: `the end of session ${index + 1}`, values: {} };
    observeStreams(test, command, observation, ["stderr"]);
    return observation;
  });
}

function demandsText(matcher: Matcher | undefined): boolean {
  if (typeof matcher !== "object" || matcher instanceof RegExp) return matcher !== undefined;
  return Boolean(matcher.contains || matcher.equals || matcher.matches || matcher.json);
}

/** Keeps what a finished command gave, if runs are to be compared. Teardown's commands do not count. */
export function observeCommand(test: StepContext, command: Command, { stderr }: Expectations = {}): void {
  if (!test.settings.observe || test.phase !== "plan" || !command.exit) return;
  const step = test.record.teardown.step;
  const observation: Observation = {
    step: `${step ? `step ${step}, ` : ""}${clip(test.mask(shellLine(command.argv)), 200)}`,
    values: { exit_code: command.exit.code, signal: command.exit.signal },
    runsTarget: test.target && hasWords(command.argv.join(" "), test.target.cmd),
    expectsMessage: demandsText(stderr),
  };
  observeStreams(test, command, observation);

  // While another command runs, the files are in no state that could be expected to come again.
  const isQuiet = test.launcher.running.every((other) => other.exit);
  if (isQuiet && comparedParts(test.meta).includes("files")) observation.files = observeFiles(test);
  test.record.observations.push(observation);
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
