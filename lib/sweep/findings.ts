import type { Problem } from "../base/problem.ts";
import { clip, quote } from "../base/text.ts";
import type { Fault, FindingKind } from "../model/faults.ts";
import type { Baseline } from "./baseline.ts";
import { findFlaws, type Flaw } from "./damage.ts";
import { AFTER_FAULT, type Point, pointId, VARYING } from "./points.ts";
import type { Trial } from "./trial.ts";

/** A point that has been run. `trial` is absent if the test failed before it came to the command. */
export interface Attempt {
  point: Point;
  trial?: Trial;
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

function describeFault({ point, trial }: Attempt): string {
  if (point.fault === "stdout") return `when stdout was ${point.device === "full" ? "a full device" : "a closed pipe"}`;
  const { operation, nth, subject } = point.place;
  const name = trial?.hit?.subject ?? subject;
  const call = {
    create: `create ${nth} of ${name}`,
    write: `write ${nth} to ${name}`,
    sync: `sync ${nth} of ${name}`,
    rename: `rename ${nth} to ${name}`,
    spawn: `start ${nth} of ${name}`,
  }[operation];
  if (point.fault === "signal") return `when SIGTERM came at ${call}`;
  return `when ${call} failed with ${point.fault === "spawn" ? '"not found"' : trial?.hit?.injected ?? "an error"}`;
}

function describeEnd({ exit }: Trial): string {
  return exit?.signal ? `was killed by ${exit.signal}` : `exited ${exit?.code}`;
}

function listFlaws(flaws: readonly Flaw[]): string {
  const more = flaws.length > 3 ? `, and ${flaws.length - 3} more` : "";
  return `left ${flaws.slice(0, 3).map(({ words }) => words).join(", ")}${more}`;
}

function wrongOutput(point: Point, { stdout }: Trial, { stdout: usual }: Baseline): string | undefined {
  if (point.fault === "stdout") return point.device === "full" && usual.isFilled ? "its output was lost" : undefined;
  if (usual.varies ? stdout !== "" || !usual.isFilled : stdout === usual.text) return undefined;
  const [lines, usualLines] = [stdout, usual.text].map((text) => text.split("\n"));
  const index = lines.findIndex((line, i) => line !== usualLines[i]);
  const isCutShort = stdout !== "" && usual.text.startsWith(stdout);
  if (isCutShort) return `its output stopped after ${quote(stdout.trimEnd().split("\n").at(-1)!, 80)}`;
  return `printed ${stdout === "" ? "nothing" : quote(lines[index], 80)} in place of ${
    quote(usualLines[index] ?? "", 80)
  }`;
}

/** Each thing that a run did wrong: its kind, the words for it, and the path that it is about. */
function* misdeeds(point: Point, trial: Trial, baseline: Baseline): Generator<[FindingKind, string, string?]> {
  const { exit, leak, stackTrace } = trial;
  if (!exit) return yield ["hang", `was still running after ${Math.floor(trial.seconds)}s, and was ended`];
  const ended = describeEnd(trial);
  const flaws = findFlaws(new Map(trial.changes), baseline);
  if (exit.code === 0) {
    const wrong = flaws.length > 0 ? listFlaws(flaws) : wrongOutput(point, trial, baseline);
    if (wrong) yield ["silent_failure", `exited 0 but ${wrong}`];
  }
  for (const kind of ["data_loss", "litter"] as const) {
    const own = flaws.filter((flaw) => flaw.kind === kind);
    if (own.length > 0) yield [kind, `${ended} and ${listFlaws(own)}`, own[0].path];
  }
  // Whoever sends a signal or closes a pipe knows why the command stops, and needs no message.
  const wasAsked = point.fault === "signal" || (point.fault === "stdout" && point.device === "closed");
  const isOrderly = exit.signal === "SIGPIPE" || (exit.signal === "SIGTERM" && point.fault === "signal");
  if (stackTrace && !baseline.printsStackTrace) yield ["crash", `${ended} with a ${stackTrace} stack trace`];
  else if (exit.signal ? !isOrderly : CHILD_CRASHED.includes(exit.code!)) yield ["crash", `crashed: it ${ended}`];
  else if (exit.code && !wasAsked && !baseline.chatter.hasMessage(trial)) {
    yield ["no_message", `${ended} without saying why`];
  }
  if (leak) yield ["leak", `${ended} with ${leak.summary}`];
}

function problemKind({ kind, step }: Problem): Finding["kind"] {
  return kind === "prohibited" ? kind : step?.startsWith(AFTER_FAULT) ? "after_fault" : "error";
}

/** Judges one run. `program` is what the messages call the command. */
export function judge(attempt: Attempt, baseline: Baseline, steady: ReadonlySet<string>, program: string): Finding[] {
  const { point, trial, problems } = attempt;
  const target = point.fault === "stdout" ? point.device : point.fault === "signal" ? "" : point.place.subject;
  const finding = (kind: Finding["kind"], words: string, about: string | undefined, problem?: Problem): Finding => ({
    id: `${kind}:${pointId(point)}`,
    kind,
    fault: point.fault,
    message: `${describeFault(attempt)}, ${program} ${words}`,
    stderr: clip((trial?.stderr ?? "").trimEnd().split("\n").slice(-6).join("\n"), 1000),
    problem,
    // Damage to one file has one cause, whichever write led to it. Each helper that is not checked is its own.
    cause: [kind, point.fault, about, about === undefined || point.fault === "spawn" ? target : ""].join("\0"),
    alike: [],
  });
  const own = [...trial ? misdeeds(point, trial, baseline) : []].map(([kind, words, path]) =>
    finding(kind, words, path === undefined || steady.has(path) || baseline.goals.has(path) ? path : VARYING)
  );
  return [
    ...own,
    ...problems.map((problem) => {
      const what = `${trial?.exit ? describeEnd(trial) : "did not finish"}, and ${
        problem.step ? `at step ${problem.step}: ` : ""
      }`;
      return finding(problemKind(problem), what + problem.summary, problem.step ?? problem.kind, problem);
    }),
  ];
}

/** One finding for each cause, which names the others. */
export function groupFindings(findings: readonly Finding[]): Finding[] {
  return [...Map.groupBy(findings, ({ cause }) => cause).values()]
    .map(([first, ...rest]) => ({ ...first, alike: rest.map(({ id }) => id) }));
}
