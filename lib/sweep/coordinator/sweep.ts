import { Refusal } from "../../base/errors.ts";
import { runSideBySide } from "../../base/scheduler.ts";
import { nearest } from "../../base/suggest.ts";
import { count, indent } from "../../base/text.ts";
import { waitUntil } from "../../base/time.ts";
import type { Fault, FindingKind } from "../../model/faults.ts";
import { type Job, timeoutOf, withTimeout } from "../../model/job.ts";
import { execute } from "../../pool/execute.ts";
import type { LanePool } from "../../pool/pool.ts";
import { describeExit } from "../../process/command.ts";
import { FAULT_TABLE, pointId, pointIdIn } from "../faults/table.ts";
import { type Point, sampleEvenly, type Survey, surveyRuns } from "../points.ts";
import type { SweptRun, SweptRunInput } from "../swept_run.ts";
import { Baseline } from "./judging/baseline.ts";
import { deletedEarly } from "./judging/damage.ts";
import { type Finding, groupFindings, judge, type PointResult } from "./judging/findings.ts";
import { refuseImpossibleFaults } from "./requirements.ts";

/** How many points a sweep runs, unless told otherwise. */
export const DEFAULT_MAX_POINTS = 500;

/** A run hangs once it takes this many times as long as a clean one, but never before the floor. */
const HANG_FACTOR = 10;
const HANG_FLOOR_SECONDS = 5;
const FOLDER_FINDINGS: readonly string[] = ["silent_failure", "data_loss", "litter"];
const MAY_HOLD_TIME = /\d{6}|\d\d[-:._]\d\d/;

/** What to sweep. */
export interface SweepPlan {
  /** A pool of sweep lanes. */
  pool: LanePool;
  /** Makes the job for one run: a command, or a test that has a step with faults. */
  jobIn(folder: string): Job;
  /** What messages call the command. */
  program: string;
  faults: readonly Fault[];
  accept: readonly FindingKind[];
  maxPoints: number;
  /** The id of the one point, or finding, to replay. */
  only?: string;
  jobs: number;
  signal: AbortSignal;
  onProgress(done: number, total: number): void;
}

/** What a sweep found. */
export interface SweepResult {
  /** How many points were run. */
  points: number;
  findings: Finding[];
  /** What was sampled, accepted, or checked only loosely. */
  notes: string[];
}

async function runOnce(plan: SweepPlan, input: SweptRunInput): Promise<Omit<PointResult, "point">> {
  const { pool, signal } = plan;
  const job = plan.jobIn(pool.newFolder());
  const { suite, safety } = pool.setup.config;
  // Waiting out a hang or a leak must not use up the test's own time.
  const extra = input.point ? input.limitSeconds! + safety.leakGraceSeconds + 2 * suite.killGraceSeconds : 0;
  const patient = withTimeout(job, timeoutOf(job, pool.setup) + extra);
  const { problems, extensionOutput } = await execute(pool, { ...patient, extensionInput: input }, { signal });
  signal.throwIfAborted();
  return { run: extensionOutput as SweptRun | undefined, problems };
}

async function runClean(plan: SweepPlan): Promise<SweptRun> {
  const { run, problems } = await runOnce(plan, { steadySubjects: [] });
  const refuse = (
    what: string,
    fix: string,
    output = run?.stderr.trimEnd().split("\n").slice(-12).join("\n"),
  ): never => {
    throw new Refusal(`the clean run must pass, but ${what}${output ? `\n${indent(output, "  | ")}` : ""}`, fix);
  };

  const fresh = "make it succeed in a fresh scratch folder, which holds only the fixture";
  if (run && run.exit?.code !== 0) {
    refuse(`${plan.program} ${run.exit ? `failed: ${describeExit(run.exit)}` : "timed out"}`, fresh);
  }
  const problem = problems.at(0) ?? run?.leak;
  if (problem) {
    refuse(
      `${problem.kind}${run && problem.step ? ` at step ${problem.step}` : ""}: ${problem.summary}`,
      problem.fix,
    );
  }
  if (!run) return refuse("it never came to the step with faults", "make the test do the same on every run");
  if (run.overflowed) refuse("it touches too many files to keep track of", "sweep it on a smaller fixture", "");
  return run;
}

function choosePoints({ faults, only, maxPoints }: SweepPlan, { places }: Survey, notes: string[]): Point[] {
  const lists = [...new Set(faults)].map((fault) => FAULT_TABLE[fault].points(places));
  const all = lists.flat();
  if (all.length === 0) {
    throw new Refusal(
      `no points to sweep: the command did nothing that the ${faults.join(" or ")} fault could break`,
      "check that it writes inside its scratch folder or starts a program, or choose other faults",
    );
  }
  if (only !== undefined) {
    const wanted = pointIdIn(only);
    const point = all.find((candidate) => pointId(candidate) === wanted);
    if (point) return [point];
    const near = nearest(wanted, all.slice(0, 2000).map(pointId));
    throw new Refusal(
      `--only ${only}: the command has no such point`,
      near ? `did you mean ${near}?` : "sweep again for current ids",
    );
  }

  const idle = faults.filter((fault) => !all.some((point) => point.fault === fault));
  if (idle.length > 0) notes.push(`no points for: ${idle.join(", ")}`);
  if (all.length > maxPoints) {
    notes.push(`sampled ${maxPoints} of ${all.length} points evenly; --max-points raises that`);
  }
  return sampleEvenly(lists, maxPoints);
}

function wasReached({ point, run }: PointResult): boolean {
  return !point.place || !run || run.hit !== undefined;
}

async function runPoint(plan: SweepPlan, point: Point, survey: Survey, limitSeconds: number): Promise<PointResult> {
  const { steadySubjects, places } = survey;
  const first = { point, ...await runOnce(plan, { point, steadySubjects, limitSeconds }) };
  if (!point.place || wasReached(first)) return first;

  // The file's name only looked steady, as one made from the time does. Count the calls on all files instead.
  const { operation } = point.place;
  const nth = places.filter((place) => place.operation === operation).indexOf(point.place) + 1;
  const byCount: Point = { ...point, place: { operation, nth } };
  return { point, ...await runOnce(plan, { point: byCount, steadySubjects, limitSeconds }) };
}

function earlyDeletions(results: readonly PointResult[], baseline: Baseline): string[] {
  const cases = results.flatMap(({ point, run }) => {
    const [path] = deletedEarly(new Map(run?.changes), baseline);
    return path === undefined ? [] : [`at ${pointId(point)}, ${path} was deleted while the results were not whole`];
  });
  const more = cases.length > 1 ? ` (likewise at ${count(cases.length - 1, "more point")})` : "";
  return cases.slice(0, 1).map((words) => `${words}${more}; that is no finding, since a clean run deletes it too`);
}

/** Runs a command cleanly, then once for each point at which it can break. Throws a Refusal if it cannot. */
export async function sweep(plan: SweepPlan): Promise<SweepResult> {
  await refuseImpossibleFaults(plan.pool, plan.faults);
  const notes: string[] = [];
  const clean: SweptRun[] = [];
  await runSideBySide([1, 2], plan.jobs, async () => clean.push(await runClean(plan)));
  const cleanSecond = Math.floor(Date.now() / 1000);

  // Clean runs within one second agree on a timestamp. A run in a later second shows that it varies.
  const addLaterRun = async (): Promise<void> => {
    await waitUntil(1.1, () => Date.now() / 1000 > cleanSecond + 1.02);
    clean.push(await runClean(plan));
  };
  // An id that held the time could never be replayed.
  if (clean[0].tallies.some(({ subject }) => MAY_HOLD_TIME.test(subject))) await addLaterRun();
  const survey = surveyRuns(clean[0].tallies, clean.at(-1)!.tallies);
  const points = choosePoints(plan, survey, notes);
  const limitSeconds = Math.max(HANG_FLOOR_SECONDS, ...clean.map(({ seconds }) => HANG_FACTOR * seconds));

  const results = new Map<Point, PointResult>();
  plan.onProgress(0, points.length);
  await runSideBySide(points, plan.jobs, async (point) => {
    results.set(point, await runPoint(plan, point, survey, limitSeconds));
    plan.onProgress(results.size, points.length);
  });
  const reached = points.map((point) => results.get(point)!).filter(wasReached);
  if (reached.length === 0) {
    throw new Refusal("no point was reached again", "make the command do the same on every run");
  }
  const missed = points.length - reached.length;
  if (missed > 0) notes.push(`${count(missed, "point")} not tested: the command did not come there again`);

  const steady = new Set(survey.steadySubjects);
  const judgeAll = (baseline: Baseline): Finding[] =>
    reached.flatMap((one) => judge(one, baseline, steady, plan.program));
  let baseline = new Baseline(clean);
  let findings = judgeAll(baseline);
  if (findings.some(({ kind }) => FOLDER_FINDINGS.includes(kind))) {
    await addLaterRun();
    baseline = new Baseline(clean);
    findings = judgeAll(baseline);
  }

  const isAccepted = ({ kind }: Finding): boolean => (plan.accept as readonly string[]).includes(kind);
  const grouped = groupFindings(findings);
  for (const [kind, { length }] of Map.groupBy(grouped.filter(isAccepted), ({ kind }) => kind)) {
    notes.push(`accepted ${count(length, `${kind} finding`)}`);
  }
  return {
    points: reached.length,
    findings: grouped.filter((one) => !isAccepted(one)),
    notes: [...notes, ...baseline.caveats, ...earlyDeletions(reached, baseline)],
  };
}
