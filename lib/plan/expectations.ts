import { TestFailure } from "../base/problem.ts";
import type { Content } from "../process/capture.ts";
import { type Command, describeExit, type Exit } from "../process/command.ts";
import { evidenceOf } from "../safety/launcher.ts";
import { isSilent, stackTraceIn } from "./explanation.ts";
import { checkMatcher, checksOf, type Mismatch, mismatch } from "./matcher.ts";
import { checkSnapshot } from "./snapshot.ts";
import type { Stage } from "./stage.ts";
import type { Expectations, Matcher } from "./types.ts";

/** Applies a whole matcher. `part` names the content in a snapshot's file name, and `subject` in messages. */
export async function checkContent(
  stage: Stage,
  matcher: Matcher | undefined,
  content: Content,
  part: string,
  subject: string = part,
): Promise<Mismatch | undefined> {
  if (matcher === undefined) return undefined;
  return await checkMatcher(matcher, content, subject) ??
    (checksOf(matcher).snapshot ? await checkSnapshot(stage, content, part) : undefined);
}

function checkExit({ expectRc = 0, expectSignal }: Expectations, exit: Exit): Mismatch | undefined {
  const codes = [expectRc].flat();
  if (expectSignal ? exit.signal === expectSignal : exit.code !== null && codes.includes(exit.code)) return undefined;
  const expected = expectSignal ? `killed by ${expectSignal}` : `exit code ${codes.join(" or ")}`;
  const summary = exit.signal
    ? `the command was killed by ${exit.signal}`
    : exit.code === 0
    ? "the command succeeded, but should have failed"
    : `the command exited with code ${exit.code}`;
  return mismatch(summary, expected, describeExit(exit));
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
export async function checkExpectations(stage: Stage, step: Expectations, command: Command): Promise<void> {
  if (stage.job.anyExit) return;
  const found = checkExit(step, command.exit!) ??
    await checkContent(stage, step.stdout, command.stdout, "stdout") ??
    await checkContent(stage, step.stderr, command.stderr, "stderr");
  if (found) throw new TestFailure({ ...found, ...evidenceOf(command) });
  const isExpectedFailure = Boolean(command.exit!.code);
  const mustExplain = step.actionable ?? (stage.host.setup.config.suite.actionable && isExpectedFailure);
  const unhelpful = mustExplain ? checkExplanation(command) : undefined;
  if (unhelpful) throw new TestFailure({ ...unhelpful, ...evidenceOf(command) });
}
