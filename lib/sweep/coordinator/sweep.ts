// The course of a sweep: clean runs, a run for each point, recovery, judgement, and a replay of each finding.
import { runSideBySide } from "../../base/scheduler.ts";
import { count } from "../../base/text.ts";
import { waitUntil } from "../../base/time.ts";
import { BASIC_FAULTS } from "../../model/faults.ts";
import { pointId } from "../faults/table.ts";
import { type Point, surveyRuns } from "../points.ts";
import { chooseFaults, choosePoints } from "./choice.ts";
import { unseenNotes, untestedNotes } from "./coverage.ts";
import { CleanResult, type Standard } from "./judging/clean_result.ts";
import { judge } from "./judging/findings.ts";
import { claimsSuccess, type PointResult } from "./judging/point_result.ts";
import { deletedEarly } from "./judging/sources.ts";
import type { SweepPlan, SweepResult } from "./plan.ts";
import { addRecoveries } from "./recovering.ts";
import { replayFindings } from "./replay.ts";
import { refuseImpossibleFaults } from "./requirements.ts";
import { Runs, wasReached } from "./runs.ts";
import { asksOnlyBasics, dependsOnRecovery, siftFindings } from "./waivers.ts";

const FOLDER_FINDINGS: readonly string[] = ["silent_failure", "data_loss", "litter"];
const MAY_HOLD_TIME = /\d{6}|\d\d[-:._]\d\d/;
const MOST_CLEAN_RUNS = 10;

async function runPoints(runs: Runs, points: readonly Point[], plan: SweepPlan): Promise<PointResult[]> {
  const results = new Map<Point, PointResult>();
  plan.onProgress(0, points.length);
  await runSideBySide(points, plan.jobs, async (point) => {
    results.set(point, await runs.at(point));
    plan.onProgress(results.size, points.length);
  });
  return points.map((point) => results.get(point)!);
}

/** Notes a deletion that may or may not be a loss: only the user knows whether that file was a source or rubbish. */
function earlyDeletions(results: readonly PointResult[], clean: CleanResult): string[] {
  const cases = results.flatMap(({ point, run }) => {
    // Exit code 0 without the results is a finding anyway.
    if (run && claimsSuccess(point, run)) return [];
    const isJudged = (path: string): boolean => !BASIC_FAULTS.includes(point.fault) && clean.paths.isInput(path);
    const path = deletedEarly(new Map(run?.changes), clean).find((one) => !isJudged(one));
    if (path === undefined) return [];
    const how = clean.goals.get(path)!.isEmptied ? "emptied" : "deleted";
    return [`at ${pointId(point)}, ${path} was ${how} while the results were not whole`];
  });
  const more = cases.length > 1 ? ` (likewise at ${count(cases.length - 1, "more point")})` : "";
  return cases.slice(0, 1).map((words) => `${words}${more}; that is no finding, since a clean run does that too`);
}

/** Runs a command cleanly, then once for each point at which it can break. Throws a Refusal if it cannot. */
export async function sweep(plan: SweepPlan): Promise<SweepResult> {
  const faults = chooseFaults(plan);
  await refuseImpossibleFaults(plan.pool, faults);

  const runs = new Runs(plan);
  await runSideBySide([1, 2], plan.jobs, () => runs.addClean());
  const cleanSecond = Math.floor(Date.now() / 1000);

  // Clean runs within one second agree on a timestamp. A run in a later second shows that it varies.
  const addLaterRun = async (): Promise<void> => {
    await waitUntil(1.1, () => Date.now() / 1000 > cleanSecond + 1.02);
    await runs.addClean();
  };

  // An id that held the time could never be replayed.
  const [first] = runs.clean;
  const paths = first.trace.kinds.filter(({ operation }) => operation !== "connect");
  if (paths.some(({ subject }) => MAY_HOLD_TIME.test(subject))) await addLaterRun();
  runs.survey = surveyRuns(first.trace, runs.clean.at(-1)!.trace);

  const { places } = runs.survey;
  const { points, isPartial, notes } = choosePoints(plan, faults, places, first);
  notes.push(...unseenNotes(runs.clean, places, plan));
  const results = await runPoints(runs, points, plan);
  const reached = results.filter(wasReached);
  notes.push(...untestedNotes(results, plan));

  const standard: Standard = { clean: new CleanResult(runs.clean) };
  const judgeOne = (result: PointResult): ReturnType<typeof judge> => judge(result, standard, plan.program);
  const differsFromClean = (result: PointResult): boolean =>
    judgeOne(result).some(({ kind }) => FOLDER_FINDINGS.includes(kind));
  if (reached.some(differsFromClean)) {
    await addLaterRun();
    standard.clean = new CleanResult(runs.clean);
  }

  // Two keys of a hash table come in the same order in three clean runs, one time in four.
  const mayBeShuffled = (result: PointResult): boolean =>
    result.run !== undefined && standard.clean.mayBeShuffledIn(result.run) && differsFromClean(result);
  while (runs.clean.length < MOST_CLEAN_RUNS && reached.some(mayBeShuffled)) {
    await runs.addClean();
    standard.clean = new CleanResult(runs.clean);
  }

  const isBasicSweep = !first.hasOwnRecovery && asksOnlyBasics(plan, faults);
  const open = isBasicSweep ? reached.filter((result) => dependsOnRecovery(judgeOne(result), plan)) : reached;
  await addRecoveries(runs, open, standard.clean, plan.jobs, (done, total) => {
    plan.onProgress(points.length + done, points.length + total);
  });
  if (reached.some((result) => judgeOne(result).some(({ kind }) => kind === "stuck"))) {
    standard.secondRun = await runs.secondRun();
  }

  const outcomes = results.map((result) => {
    const { point, run } = result;
    return { point, run, wasReached: wasReached(result), findings: wasReached(result) ? judgeOne(result) : [] };
  });
  const sifted = siftFindings(outcomes.flatMap(({ findings }) => findings), plan, { isBasicSweep, isPartial });
  notes.push(...await replayFindings(sifted.findings, points, { runs, plan, judgeOne }));

  notes.push(...runs.breachNotes);

  return {
    points: reached.length,
    findings: sifted.findings,
    notes: [...notes, ...sifted.notes, ...standard.clean.caveats, ...earlyDeletions(reached, standard.clean)],
    faults,
    places,
    outcomes,
    toKnow: sifted.toKnow,
    isPartial,
  };
}
