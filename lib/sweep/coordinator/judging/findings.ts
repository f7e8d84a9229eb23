import { extname } from "node:path";
import type { Problem } from "../../../base/problem.ts";
import type { FindingKind } from "../../../model/faults.ts";
import { FAULT_TABLE, pointId } from "../../faults/table.ts";
import type { Point } from "../../points.ts";
import { AFTER_FAULT, type SweptRun } from "../../swept_run.ts";
import type { CleanResult, Standard } from "./clean_result.ts";
import { type Mistake, mistakesOf } from "./mistakes.ts";
import { describeEnd, type PointResult } from "./point_result.ts";

/** Something wrong that a fault brought out. */
export interface Finding extends Omit<Mistake, "kind" | "words" | "paths"> {
  id: string;
  /** Only a `FindingKind` can be accepted. */
  kind: FindingKind | "after_fault" | "prohibited" | "breach" | "error";
  point: Point;
  run?: SweptRun;
  /** What was injected, and what the command did. */
  message: string;
  /** Every damaged path. */
  paths: string[];
  /** What a baseline knows it by: its paths by their stable names, or else the subject of its point. */
  subjects: string[];
  /** For a kind that cannot be accepted, the problem in full. */
  problem?: Problem;
  /** Findings of one kind that share one of these have one cause. */
  causes: string[];
  /** The causes that a loss of the files in `setAside` would have. */
  causesOfLoss?: string[];
  /** The ids of those others. */
  alike: string[];
  /** For a `silent_failure`: the programs whose failure the command let pass. */
  unheeded: string[];
  /** Whether it came again in a replay. Absent until then. */
  repeats?: boolean;
  /** The folder that holds what the run left, if that was kept. */
  kept?: string;
}

/** The program whose failure the command had to deal with. Empty if the fault struck the command itself. */
function failedProgram({ place }: Point, run: SweptRun): string {
  return (place?.operation === "spawn" ? place.subject : run.hit?.caller) ?? "";
}

function causesOfStuck({ paths = [], blocked, isOnResult }: Mistake, clean: CleanResult): string[] {
  // Leftovers such as locks are told apart by their extension, and unfinished results by how they are written.
  const damage = paths.map((path) => {
    const extension = clean.goals.has(path) ? "" : extname(clean.paths.stableName(path));
    return extension || clean.paths.treatmentOf(path);
  });

  // A command that refuses in the very same words has met the same obstacle, whichever file was cut short.
  const isRefusal = blocked?.role === "rerun" && blocked.exit?.code !== 0;
  const words = isRefusal ? `${blocked.stdout}${blocked.stderr}`.trim() : "";
  return isOnResult && words !== "" ? [...damage, words] : damage;
}

function causesOf(mistake: Mistake, point: Point, run: SweptRun, clean: CleanResult): string[] {
  const { kind, severity, paths = [] } = mistake;
  const treatments = paths.map((path) => clean.paths.treatmentOf(path));

  // Damage comes from how a file is written, whatever cut that short.
  if (kind === "data_loss" || kind === "litter") return treatments;
  if (kind === "stuck") return causesOfStuck(mistake, clean);
  if (kind === "crash") return [`${mistake.tracedError}:${run.stackTrace ?? describeEnd(run)}`];

  // The others come from a failure that went unheeded. One handler deals with SIGTERM, wherever it comes.
  const isApart = point.fault === "signal" || point.fault === "stdout";
  const unheeded = isApart ? point.fault : failedProgram(point, run);
  const causes = (paths.length > 0 ? treatments : [""]).map((treatment) => `${unheeded}:${treatment}`);

  // A script that goes on after any of the programs that make one file has one bug, and the report names them all.
  const files = isApart ? [] : paths.map((path) => clean.paths.stableName(path));
  return [...causes, ...files].map((cause) => `${severity === "low"}:${cause}`);
}

function problemKind({ kind, stepList }: Problem): Finding["kind"] {
  if (kind === "prohibited" || kind === "breach") return kind;
  return stepList === AFTER_FAULT ? "after_fault" : "error";
}

/** Judges one run. `program` is what the messages call the command. */
export function judge({ point, run, problems }: PointResult, standard: Standard, program: string): Finding[] {
  const { clean } = standard;

  const basics = (
    kind: Finding["kind"],
    words: string,
    paths: string[] = [],
  ): Omit<Finding, "severity" | "causes"> => ({
    id: `${kind}:${pointId(point)}`,
    kind,
    point,
    run,
    message: `${FAULT_TABLE[point.fault].describe(point, run?.hit)}, ${program} ${words}`,
    paths,
    subjects: paths.length > 0
      ? [...new Set(paths.map((path) => clean.paths.stableName(path)))]
      : [point.place?.subject ?? point.fault],
    alike: [],
    unheeded: kind === "silent_failure" && point.fault !== "signal" ? [failedProgram(point, run!)].filter(Boolean) : [],
  });

  const findings = (run ? mistakesOf(point, run, standard) : []).map((mistake): Finding => ({
    ...mistake,
    ...basics(mistake.kind, mistake.words, mistake.paths),
    causes: causesOf(mistake, point, run!, clean),
    causesOfLoss: mistake.setAside?.map((path) => clean.paths.treatmentOf(path)),
  }));

  for (const problem of problems) {
    const where = problem.step ? `at step ${problem.step}: ` : "";
    const words = `${run ? describeEnd(run) : "did not finish"}, and ${where}${problem.summary}`;
    const cause = problem.stepList === AFTER_FAULT ? problem.step! : `${problem.step}:${problem.summary}`;
    findings.push({ ...basics(problemKind(problem), words), severity: "high", problem, causes: [cause] });
  }
  return findings;
}
