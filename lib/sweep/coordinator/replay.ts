// Runs the point of each finding again before it is reported.
import { attempt, removeTree } from "../../base/files.ts";
import { runSideBySide } from "../../base/scheduler.ts";
import { scratchIn } from "../../model/job.ts";
import type { Point } from "../points.ts";
import type { Finding } from "./judging/findings.ts";
import type { PointResult } from "./judging/point_result.ts";
import type { SweepPlan } from "./plan.ts";
import { MOST_REPLAYS } from "./recovering.ts";
import type { Runs } from "./runs.ts";

/** What a replay needs of its sweep. */
interface Replayer {
  runs: Runs;
  plan: SweepPlan;
  judgeOne(result: PointResult): Finding[];
}

async function replayPoint(
  point: Point,
  findings: readonly Finding[],
  { runs, plan, judgeOne }: Replayer,
): Promise<void> {
  const { pool } = plan;
  // Recovery was judged on a run of its own, and here it would mend the folder that is to be kept.
  const recovery = findings[0].run?.recovery ?? [];
  const isFromRecovery = ({ kind }: Finding): boolean =>
    recovery.length > 0 && (kind === "prohibited" || kind === "breach");

  for (const finding of findings) finding.repeats = isFromRecovery(finding);
  for (let tries = 0; tries < MOST_REPLAYS && findings.some(({ repeats }) => !repeats); tries++) {
    const keepIn = pool.setup.keepScratch ? pool.newFolder() : undefined;
    const { run, problems } = await runs.at(point, { keepIn });

    const damaged = run && { ...run, recovery: run.changes.length > 0 ? recovery : [] };
    const kinds = new Set(judgeOne({ point, run: damaged, problems }).map(({ kind }) => kind));
    const repeated = findings.filter(({ kind, repeats }) => !repeats && kinds.has(kind));
    for (const finding of repeated) Object.assign(finding, { repeats: true, kept: keepIn && scratchIn(keepIn) });
    if (keepIn !== undefined && repeated.length === 0) attempt(() => removeTree(keepIn));
  }
}

/** Marks each finding, in place, with whether it came again, and where its folder is kept. Returns notes. */
export async function replayFindings(
  findings: readonly Finding[],
  points: Point[],
  replayer: Replayer,
): Promise<string[]> {
  const { runs, plan } = replayer;
  const byPoint = Map.groupBy(findings, ({ point }) => point);
  await runSideBySide([...byPoint], plan.jobs, ([point, own]) => replayPoint(point, own, replayer));

  // Whoever names one point wants to see its folder, even if nothing is wrong there.
  if (plan.only === undefined || !plan.pool.setup.keepScratch || findings.some(({ kept }) => kept)) return [];
  const keepIn = plan.pool.newFolder();
  await runs.at(points[0], { keepIn });
  return [`kept ${scratchIn(keepIn)}`];
}
