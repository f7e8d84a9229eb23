// Chooses the faults and the points of a sweep.
import { Refusal } from "../../base/errors.ts";
import { pathMatcher } from "../../base/glob.ts";
import { nearest } from "../../base/suggest.ts";
import { type Fault, FAULTS } from "../../model/faults.ts";
import { FAULT_TABLE, pointId, pointIdIn } from "../faults/table.ts";
import { type CallPlace, isOnPath, type Point } from "../points.ts";
import type { SweptRun } from "../swept_run.ts";
import type { SweepPlan } from "./plan.ts";
import { samplingOrder } from "./sampling.ts";

/** The points to run, in the order of sampling. */
interface Choice {
  points: Point[];
  isPartial: boolean;
  notes: string[];
}

/** The faults of a sweep, in the order of `FAULTS`. An id to replay says itself which fault it needs. */
export function chooseFaults({ faults, only }: SweepPlan): Fault[] {
  if (faults) return FAULTS.filter((fault) => faults.includes(fault));
  const replayed = FAULTS.filter((fault) => pointIdIn(only ?? "").startsWith(`${fault}:`));
  return replayed.length > 0 ? replayed : FAULTS.filter((fault) => !FAULT_TABLE[fault].isOptional);
}

function findPoint(only: string, points: readonly Point[]): Point {
  const wanted = pointIdIn(only);
  const point = points.find((candidate) => pointId(candidate) === wanted);
  if (point) return point;

  const near = nearest(wanted, points.slice(0, 2000).map(pointId));
  throw new Refusal(
    `--only ${only}: the command has no such point`,
    near ? `did you mean ${near}?` : "sweep again for current ids",
  );
}

function aimAt(globs: readonly string[], points: readonly Point[]): Point[] {
  const matches = pathMatcher(globs);
  const aimed = points.filter(({ place }) =>
    place && isOnPath(place.operation) && matches(place.example ?? place.subject!)
  );
  if (aimed.length > 0) return aimed;
  throw new Refusal(
    `no points to sweep: no call that these faults could break is on ${globs.join(" or ")}`,
    "give --path as in .gitignore, relative to scratch, or starting with ~/ or $TMPDIR/",
  );
}

/** Chooses among the points that some faults have at the calls of a clean run. Throws a Refusal if there are none. */
export function choosePoints(
  plan: SweepPlan,
  faults: readonly Fault[],
  places: readonly CallPlace[],
  run: SweptRun,
): Choice {
  const { only, maxPoints, aim = [] } = plan;
  const all = faults.flatMap((fault) => FAULT_TABLE[fault].points(places));
  if (only !== undefined) return { points: [findPoint(only, all)], isPartial: true, notes: [] };
  if (all.length === 0) {
    throw new Refusal(
      `no points to sweep: the command did nothing that the ${faults.join(" or ")} fault could break`,
      "check that it writes inside its scratch folder or starts a program, or choose other faults",
    );
  }

  const old = new Set([...run.untouched, ...run.changes.filter(([, { before }]) => before).map(([path]) => path)]);
  const ordered = samplingOrder(all, (path) => old.has(path));
  const aimed = aim.length > 0 ? aimAt(aim, ordered) : ordered;
  const points = aimed.slice(0, maxPoints);

  const missingFrom = (some: readonly Point[]): Fault[] =>
    faults.filter((own) => !some.some(({ fault }) => fault === own));
  const idle = missingFrom(aimed);
  const notes = idle.length > 0 ? [`no points for: ${idle.join(", ")}`] : [];
  if (aimed.length > maxPoints) {
    const untried = missingFrom(points).filter((fault) => !idle.includes(fault));
    const gap = untried.length > 0 ? `, and none for ${untried.join(", ")}` : "";
    notes.push(`sampled ${maxPoints} of ${aimed.length} points${gap}; --max-points raises that`);
  }
  return { points, isPartial: points.length < all.length, notes };
}
