import { TestFailure } from "../../base/problem.ts";
import { comparesExitCodes, UNCHECKED_EXIT_CODE } from "../../model/comparison.ts";
import { checkMatcher, checksOf, type Mismatch, mismatch } from "../../model/matcher.ts";
import type { Expectations, Matcher } from "../../model/step_types.ts";
import { Capture, type Content } from "../../process/capture.ts";
import { type Command, describeExit, type Exit } from "../../process/command.ts";
import { evidenceOf } from "../../safety/launcher.ts";
import type { StepContext } from "../context.ts";
import { captureValues, checkScratch, refuseUnprepared } from "./effects.ts";
import { isSilent, stackTraceIn } from "./explanation.ts";
import { checkAgainIfOutputGrows } from "./late_output.ts";
import { checkSnapshot } from "./snapshot.ts";

const CANNOT_START_CODES = [126, 127];

/** For `output`, both streams are captured as stdout. */
const STREAM_OF_PART: Record<string, Mismatch["checked"]> = { stdout: "stdout", stderr: "stderr", output: "stdout" };

/** Applies a whole matcher. `part` names the content in a snapshot's file name, and `subject` in messages. */
export async function checkContent(
  test: StepContext,
  matcher: Matcher | undefined,
  content: Content,
  part: string,
  subject: string = part,
): Promise<Mismatch | undefined> {
  if (matcher === undefined) return undefined;

  const found = await checkMatcher(matcher, content, subject) ??
    (checksOf(matcher).snapshot ? await checkSnapshot(test, content, part) : undefined);
  return found && { ...found, checked: STREAM_OF_PART[part] };
}

function describeSurprise({ code, signal }: Exit): string {
  if (signal) return `the command was killed by ${signal}`;
  return code === 0 ? "the command succeeded, but should have failed" : `the command exited with code ${code}`;
}

function checkExit(step: Expectations, exit: Exit): Mismatch | undefined {
  const { expectRc = 0, expectSignal } = step;
  if (expectRc === "any") {
    return exit.signal ? mismatch(describeSurprise(exit), "any exit code", describeExit(exit)) : undefined;
  }

  const codes = [expectRc].flat();
  if (expectSignal ? exit.signal === expectSignal : exit.code !== null && codes.includes(exit.code)) return undefined;
  const expected = expectSignal ? `killed by ${expectSignal}` : `exit code ${codes.join(" or ")}`;
  const found = mismatch(describeSurprise(exit), expected, describeExit(exit));
  if (!("shell" in step) || !CANNOT_START_CODES.includes(exit.code!)) return found;

  const hint = `a shell exits with ${exit.code} when it cannot start a program: check its name, its mode and PATH`;
  return { ...found, fix: `${found.fix}\n${hint}`, isFailedCheck: false };
}

function checkExplanation(command: Command): Mismatch | undefined {
  const language = stackTraceIn(command);
  if (language === undefined && !isSilent(command)) return undefined;
  return {
    kind: "unhelpful",
    summary: `the command ${language ? `printed a ${language} stack trace` : "printed nothing to explain itself"}`,
    expected: "a message that says what went wrong",
    actual: `${describeExit(command.exit!)} with ${language ? "a stack trace" : "no output"}`,
    fix: "make the tool print the cause and the remedy; or set actionable = false on this step",
  };
}

/** Fails unless a finished command meets what its step expects. */
export async function checkExpectations(test: StepContext, step: Expectations, command: Command): Promise<void> {
  if (step.expectRc === "any" && !(comparesExitCodes(test.meta) && test.phase === "plan")) {
    throw new TestFailure({ kind: "error", summary: UNCHECKED_EXIT_CODE.what, fix: UNCHECKED_EXIT_CODE.fix });
  }

  refuseUnprepared(step, command);
  await checkEnding(test, step, command);
  // Scratch is not looked at again, since later steps may change it.
  checkAgainIfOutputGrows(test, command, () => checkEnding(test, { ...step, changes: undefined }, command));
}

async function checkEnding(test: StepContext, step: Expectations, command: Command): Promise<void> {
  const screen = Capture.of(step.screen === undefined ? "" : command.terminal!.screen.text());
  const found = checkExit(step, command.exit!) ??
    await checkContent(test, step.stdout, command.stdout, "stdout") ??
    await checkContent(test, step.stderr, command.stderr, "stderr") ??
    await checkContent(test, step.output, command.stdout, "output") ??
    await checkContent(test, step.screen, screen, "screen", "the screen") ??
    checkScratch(test, step, command) ??
    captureValues(test, step, command);
  if (found) throw new TestFailure({ ...found, ...evidenceOf(command) });
  const isExpectedFailure = Boolean(command.exit!.code);
  const mustExplain = step.actionable ?? (test.settings.actionable && isExpectedFailure);
  const unhelpful = mustExplain ? checkExplanation(command) : undefined;
  if (unhelpful) throw new TestFailure({ ...unhelpful, ...evidenceOf(command) });
}
