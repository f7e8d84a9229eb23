import type { Problem } from "../../../base/problem.ts";
import { clip, quote } from "../../../base/text.ts";
import type { Fault, FindingKind } from "../../../model/faults.ts";
import { FAULT_TABLE, pointId } from "../../faults/table.ts";
import { type Point, VARYING } from "../../points.ts";
import { AFTER_FAULT, type SweptRun } from "../../swept_run.ts";
import type { Baseline } from "./baseline.ts";
import { findFlaws, type Flaw } from "./damage.ts";

/** A point that has been run. `run` is absent if the test failed before it came to the command. */
export interface PointResult {
  point: Point;
  run?: SweptRun;
  problems: readonly Problem[];
}

/** Something wrong that a fault brought out. The last three kinds cannot be accepted. */
export interface Finding {
  id: string;
  kind: FindingKind | "after_fault" | "prohibited" | "error";
  fault: Fault;
  /** What was injected, and what the command did. */
  message: string;
  /** The end of its stderr. */
  stderr: string;
  /** For the last three kinds, the problem in full. */
  problem?: Problem;
  /** Findings with the same cause have the same value here. */
  cause: string;
  /** The ids of those others. */
  alike: string[];
}

/** The exit codes by which a shell reports a child that died of SIGILL, SIGABRT, SIGBUS, SIGFPE or SIGSEGV. */
const CHILD_CRASHED = [132, 134, 135, 136, 139];

function describeEnd({ exit }: SweptRun): string {
  return exit?.signal ? `was killed by ${exit.signal}` : `exited ${exit?.code}`;
}

function listFlaws(flaws: readonly Flaw[]): string {
  const more = flaws.length > 3 ? `, and ${flaws.length - 3} more` : "";
  return `left ${flaws.slice(0, 3).map(({ words }) => words).join(", ")}${more}`;
}

function wrongOutput(point: Point, { stdout }: SweptRun, { stdout: usual }: Baseline): string | undefined {
  const { judgeLostOutput } = FAULT_TABLE[point.fault];
  if (judgeLostOutput) return judgeLostOutput(point, usual.isFilled);

  const isRight = usual.varies ? stdout !== "" || !usual.isFilled : stdout === usual.text;
  if (isRight) return undefined;

  const [lines, usualLines] = [stdout, usual.text].map((text) => text.split("\n"));
  const index = lines.findIndex((line, i) => line !== usualLines[i]);
  const isCutShort = stdout !== "" && usual.text.startsWith(stdout);
  if (isCutShort) return `its output stopped after ${quote(stdout.trimEnd().split("\n").at(-1)!, 80)}`;

  const printed = stdout === "" ? "nothing" : quote(lines[index], 80);
  return `printed ${printed} in place of ${quote(usualLines[index] ?? "", 80)}`;
}

/** Each thing that a run did wrong: its kind, the words for it, and the path that it is about. */
function* mistakesOf(point: Point, run: SweptRun, baseline: Baseline): Generator<[FindingKind, string, string?]> {
  const { exit, leak, stackTrace } = run;
  if (!exit) return yield ["hang", `was still running after ${Math.floor(run.seconds)}s, and was ended`];

  const ended = describeEnd(run);
  const flaws = findFlaws(new Map(run.changes), baseline);
  if (exit.code === 0) {
    const wrong = flaws.length > 0 ? listFlaws(flaws) : wrongOutput(point, run, baseline);
    if (wrong) yield ["silent_failure", `exited 0 but ${wrong}`];
  }
  for (const kind of ["data_loss", "litter"] as const) {
    const own = flaws.filter((flaw) => flaw.kind === kind);
    if (own.length > 0) yield [kind, `${ended} and ${listFlaws(own)}`, own[0].path];
  }

  const fault = FAULT_TABLE[point.fault];
  const isOrderly = exit.signal === "SIGPIPE" || exit.signal === fault.expectedSignal;
  if (stackTrace && !baseline.printsStackTrace) {
    yield ["crash", `${ended} with a ${stackTrace} stack trace`];
  } else if (exit.signal ? !isOrderly : CHILD_CRASHED.includes(exit.code!)) {
    yield ["crash", `crashed: it ${ended}`];
  } else if (exit.code && !fault.asksToStop?.(point) && !baseline.usualOutput.hasMessage(run)) {
    yield ["no_message", `${ended} without saying why`];
  }

  if (leak) yield ["leak", `${ended} with ${leak.summary}`];
}

function problemKind({ kind, stepList }: Problem): Finding["kind"] {
  if (kind === "prohibited") return kind;
  return stepList === AFTER_FAULT ? "after_fault" : "error";
}

/** Judges one run. `program` is what the messages call the command. */
export function judge(
  result: PointResult,
  baseline: Baseline,
  steady: ReadonlySet<string>,
  program: string,
): Finding[] {
  const { point, run, problems } = result;
  const fault = FAULT_TABLE[point.fault];

  const finding = (kind: Finding["kind"], words: string, about: string | undefined, problem?: Problem): Finding => ({
    id: `${kind}:${pointId(point)}`,
    kind,
    fault: point.fault,
    message: `${fault.describe(point, run?.hit)}, ${program} ${words}`,
    stderr: clip((run?.stderr ?? "").trimEnd().split("\n").slice(-6).join("\n"), 1000),
    problem,
    cause: [kind, point.fault, about, fault.causeOf(point, about !== undefined)].join("\0"),
    alike: [],
  });

  const findings: Finding[] = [];
  for (const [kind, words, path] of run ? mistakesOf(point, run, baseline) : []) {
    const isSteady = path === undefined || steady.has(path) || baseline.goals.has(path);
    findings.push(finding(kind, words, isSteady ? path : VARYING));
  }

  for (const problem of problems) {
    const ended = run?.exit ? describeEnd(run) : "did not finish";
    const where = problem.step ? `at step ${problem.step}: ` : "";
    const words = `${ended}, and ${where}${problem.summary}`;
    findings.push(finding(problemKind(problem), words, problem.step ?? problem.kind, problem));
  }
  return findings;
}

/** One finding for each cause, which names the others. */
export function groupFindings(findings: readonly Finding[]): Finding[] {
  return [...Map.groupBy(findings, ({ cause }) => cause).values()]
    .map(([first, ...rest]) => ({ ...first, alike: rest.map(({ id }) => id) }));
}
