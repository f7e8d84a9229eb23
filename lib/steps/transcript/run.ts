import { isUtf8 } from "node:buffer";
import { displayPath } from "../../base/files.ts";
import { type Problem, TestFailure } from "../../base/problem.ts";
import { spellBytes } from "../../base/spelling.ts";
import { clip, count } from "../../base/text.ts";
import { clearTally, readTally, tallyPrefix } from "../../isolation/guard_tally.ts";
import { tooLarge } from "../../model/matcher.ts";
import type { ParsedStep } from "../../model/plan.ts";
import { LANE_VARIABLE } from "../../model/protocol.ts";
import { bytesOf, type Exchange, fromByteText, type Rewrite, toByteText } from "../../model/transcript.ts";
import { Capture, MOST_IN_MEMORY_BYTES } from "../../process/capture.ts";
import { type Command, describeExit, type Exit } from "../../process/command.ts";
import type { StepContext } from "../context.ts";
import { fits, revise } from "./alignment.ts";
import { describeDifference, mistypedCommand } from "./difference.ts";
import { type Notation, NOTATIONS, type PrintedLine } from "./notation.ts";
import { type Replies, type Reply, Script } from "./script.ts";
import { SHELL, startShell } from "./shell.ts";

const CRAM_SKIP_CODE = 80;
/** Later differences mostly follow from the first few. */
const MOST_REPORTED = 5;
/** Only the shell can tell for sure, and asking it costs a process. */
const MAY_DANGLE = /[|&](?:[ \t]|\\\n)*(?:[#\n]|$)|\\$/;

/** A shell that has ended, and the script that it was given. */
interface ShellRun {
  shell: Command;
  script: Script;
}

function commandOf({ command }: Exchange): string {
  return clip(fromByteText(command), 2000);
}

/** Such a command leaves the exit code of the one before, which is not its own. */
function runsNothing({ command }: Exchange): boolean {
  return command.split("\n").every((line) => /^[ \t]*(?:#|$)/.test(line));
}

/** Ports, and what a set-up step has captured, get their values only now. */
function scriptOf(test: StepContext, { command, script }: Exchange): string {
  return script === undefined ? command : toByteText(test.values.fill({ shell: fromByteText(script) }).shell);
}

/** The exit code that a shell gives a command which ended in this way. */
async function shellCode({ code, signal }: Exit): Promise<number> {
  if (code !== null) return code;
  const numbers: Record<string, number> = (await import("node:os")).constants.signals;
  return 128 + (numbers[signal!] ?? Number(signal!.slice("SIG".length)));
}

function tailOf(test: StepContext, reply: Reply | undefined): string {
  return Capture.of(test.mask(fromByteText(reply?.output ?? ""))).tail();
}

function placeOf(test: StepContext, { line }: Exchange): string {
  return `${displayPath(test.file!, test.settings.repoRoot)}:${line}`;
}

/** Fails the test at a command. The place is in the summary, so the number of the step would say nothing. */
function failAt(test: StepContext, exchange: Exchange, problem: Problem): void {
  test.record.extras.failedAt ??= { file: test.file!, line: exchange.line };
  const summary = `${placeOf(test, exchange)}: ${problem.summary}`;
  test.record.add({ ...problem, summary, step: undefined, command: commandOf(exchange) });
}

function maskBytes(test: StepContext, byteText: string): string {
  return isUtf8(bytesOf(byteText)) ? toByteText(test.mask(fromByteText(byteText))) : test.mask(byteText);
}

function outputLines(test: StepContext, { split }: Notation, output: string): PrintedLine[] {
  const masked = split(maskBytes(test, output));
  const unmasked = split(output);
  return masked.map(({ text, kind }, index): PrintedLine => ({
    text,
    // A mask that spans lines leaves no way to pair them.
    unmasked: unmasked.length === masked.length ? unmasked[index].text : text,
    kind,
  }));
}

function printedLines(test: StepContext, notation: Notation, { output, code, trailing }: Reply): PrintedLine[] {
  const lines = outputLines(test, notation, output);
  if (code) lines.push({ text: `[${code}]`, unmasked: `[${code}]`, kind: "exit" });
  return trailing ? lines.concat(outputLines(test, notation, trailing)) : lines;
}

/** The index of the command during which the guards first noted a problem, or -1 if that cannot be told. */
function blockedDuring(laneDir: string, problem: Problem, { replies, wentAstray }: Replies, commands: number): number {
  const number = readTally(laneDir).indexOf(problem.summary);
  // Where the marks stop early, later commands may have run unseen.
  const openEnd = replies.length === commands && !wentAstray ? Infinity : 0;
  return replies.findIndex(({ tally }) => tally.before <= number && number < (tally.after ?? openEnd));
}

/** Runs the shell to its end. A timeout, or what a guard blocks, is charged to the command that was running. */
async function runShell(test: StepContext, { exchanges, dialect }: ParsedStep<"transcript">): Promise<ShellRun> {
  const { record } = test;
  const laneDir = test.env[LANE_VARIABLE];
  const commands = exchanges.map((exchange) => scriptOf(test, exchange));
  const script = new Script(commands, dialect, tallyPrefix(laneDir));
  clearTally(laneDir);
  const shell = startShell(test, dialect, script);

  let culpritOf = (_problem: Problem, { replies }: Replies): number => replies.length - 1;
  const explain = record.explain;
  record.explain = (problem) => {
    const read = script.read(toByteText(shell.stdout.slice(0, MOST_IN_MEMORY_BYTES)));
    const index = culpritOf(problem, read);
    const exchange = exchanges[index];
    if (!exchange) return explain(problem);

    if (record.problems.length === 0) record.extras.failedAt = { file: test.file!, line: exchange.line };
    const stdout = tailOf(test, read.replies[index]);
    return explain({ ...problem, step: placeOf(test, exchange), command: commandOf(exchange), stdout });
  };

  try {
    await test.launcher.finish(shell);
    // This comes before any other check, because a blocked command is the usual reason for whatever else went wrong.
    culpritOf = (problem, read) => blockedDuring(laneDir, problem, read, exchanges.length);
    if (!test.isAborted) test.collectViolations();
  } finally {
    record.explain = explain;
  }
  return { shell, script };
}

async function isWellFormed(test: StepContext, { command }: Exchange): Promise<boolean> {
  const check = await test.launcher.run([SHELL, "-n"], { stdin: bytesOf(`{ :\n${command}\n}\n`) });
  return check.exit!.code === 0;
}

/** The problem of a shell that did not get through its commands, if it did not. */
async function findEarlyEnd(
  test: StepContext,
  exchanges: readonly Exchange[],
  { replies, wentAstray }: Replies,
  shell: Command,
): Promise<Problem | undefined> {
  if (!wentAstray && replies.length === exchanges.length && replies.at(-1)!.code !== undefined) return undefined;

  const index = Math.max(0, replies.length - 1);
  const missed = exchanges.slice(replies.length);
  const isBroken = !await isWellFormed(test, exchanges[index]);
  // The last command may end the shell: nothing is left out by that.
  if (missed.length === 0 && !wentAstray && !isBroken) return undefined;

  let cause = `the shell ended here (${describeExit(shell.exit!)}), or lost its input or output`;
  let fix = "put exit, exec or set -e in a subshell, as in (exit 1), and give a command that reads input </dev/null";
  if (isBroken || wentAstray) {
    cause = isBroken ? "the command is incomplete or has a syntax error" : "the command ran into the lines after it";
    fix = `close its quotes, blocks and here-documents, and start each of its further lines with "> "`;
  }
  const rest = missed.length > 0 ? `, so ${count(missed.length, "later command")} did not run as written` : "";
  const listed = missed.slice(0, MOST_REPORTED).map((one) => `line ${one.line}: $ ${commandOf(one).split("\n")[0]}`);
  const stdout = replies.length > 0 ? tailOf(test, replies[index]) : shell.stdout.tail();
  return { kind: "assertion", summary: cause + rest, details: listed.join("\n"), stdout, fix };
}

/** A command that ends in `|`, `&&`, `||` or `\` runs on into the mark after it, and may lose its output unnoticed. */
async function findDangling(test: StepContext, exchanges: readonly Exchange[]): Promise<Exchange | undefined> {
  for (const exchange of exchanges) {
    if (MAY_DANGLE.test(exchange.command) && !await isWellFormed(test, exchange)) return exchange;
  }
}

function keepRecord(test: StepContext, exchange: Exchange, { output, code }: Reply): void {
  const { record } = test;
  const shown = `line ${exchange.line}: $ ${clip(test.mask(commandOf(exchange)), 200)}`;
  record.note(`${shown}${code ? ` [${code}]` : ""}`);
  if (!test.settings.observe) return;

  // The command itself may name the target, so only its line tells it.
  const stdout = test.mask(spellBytes(bytesOf(output)));
  record.observations.push({ step: `the command on line ${exchange.line}`, values: { exit_code: code, stdout } });
}

/** Runs the commands of a transcript in one shell, and holds each against what is written below it. */
export async function runTranscript(test: StepContext, step: ParsedStep<"transcript">): Promise<void> {
  const { exchanges, dialect } = step;
  const { record } = test;
  // Cram lets such a command pass, and its files are to run unchanged.
  const dangling = dialect === "markdown" ? await findDangling(test, exchanges) : undefined;
  if (dangling) {
    const fix = `start each of its further lines with "> "`;
    return failAt(test, dangling, { kind: "assertion", summary: "the command is incomplete, so nothing was run", fix });
  }

  const { shell, script } = await runShell(test, step);
  if (test.isAborted) return;

  if (dialect === "cram" && shell.exit!.code === CRAM_SKIP_CODE) {
    record.extras.skipReason = `it exited with code ${CRAM_SKIP_CODE}`;
    return;
  }
  const oversized = tooLarge(shell.stdout, "the output", "a transcript");
  if (oversized) throw new TestFailure({ ...oversized, fix: "send it to a file, or through tail or grep" });

  const read = script.read(toByteText(shell.stdout.slice(0, shell.stdout.size)));
  const earlyEnd = await findEarlyEnd(test, exchanges, read, shell);
  const replies = earlyEnd ? read.replies.slice(0, -1) : read.replies;
  // The transcript of a known bug shows what ought to happen.
  const mayUpdate = test.settings.updateSnapshots && test.meta.xfail === undefined;
  const isUpdating = mayUpdate && !earlyEnd && record.problems.length === 0;

  const notation = NOTATIONS[dialect];
  const rewrites: Rewrite[] = [];
  let reported = 0;
  for (const [index, reply] of replies.entries()) {
    const exchange = exchanges[index];
    if (reply.code !== undefined && runsNothing(exchange)) reply.code = 0;
    reply.code ??= await shellCode(shell.exit!);
    keepRecord(test, exchange, reply);

    const { expected, line } = exchange;
    const lines = printedLines(test, notation, reply);
    if (fits(notation.read(expected), lines)) {
      rewrites.push({ line, expected: [...expected.keys()] });
    } else if (isUpdating && mistypedCommand(exchange, lines) === undefined) {
      rewrites.push({ line, expected: await revise(notation, expected, lines) });
    } else if (reported++ < MOST_REPORTED) {
      failAt(test, exchange, await describeDifference(notation, exchange, lines));
    }
  }

  if (earlyEnd) failAt(test, exchanges[replies.length], earlyEnd);
  if (isUpdating && reported === 0) record.extras.rewrites = rewrites;
  test.launcher.release(shell);
}
