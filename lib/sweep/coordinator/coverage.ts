// Tells what a sweep did not test, so that an empty one cannot pass for a clean bill of health.
import { dirname } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import { type CallPlace, isOnPath } from "../points.ts";
import type { SweptRun } from "../swept_run.ts";
import type { PointResult } from "./judging/point_result.ts";
import type { SweepPlan } from "./plan.ts";
import { wasReached } from "./runs.ts";

type Asked = Pick<SweepPlan, "faults" | "only">;

/** Says which points were not tested. Throws a Refusal if that is all of them, or a fault that was asked for by name. */
export function untestedNotes(results: readonly PointResult[], { faults }: Asked): string[] {
  const obstacles = new Set(
    results.flatMap(({ point, run }) => run?.obstacle ? `the ${point.fault} fault cannot work: ${run.obstacle}` : []),
  );
  if (obstacles.size > 0 && faults) throw new Refusal([...obstacles].join("\n"), "leave that fault out");

  // A fault that lasts the whole run cannot be missed, so it does not show that the command repeats itself.
  const atCalls = results.filter(({ point }) => point.place);
  if (!(atCalls.length > 0 ? atCalls : results).some(wasReached)) {
    throw new Refusal("no point was reached again", "make the command do the same on every run");
  }

  const missed = results.filter((result) => !wasReached(result) && !result.run?.obstacle).length;
  const notes = missed > 0 ? [`${count(missed, "point")} not tested: the command did not come there again`] : [];
  return [...obstacles, ...notes];
}

/** The files that get new content in every clean run. */
function writtenFiles(cleanRuns: readonly SweptRun[]): Set<string> {
  const written = cleanRuns.map(({ changes }) =>
    changes.filter(([, { before, after }]) => after?.type === "file" && after.content !== before?.content)
  );
  return written.map((own) => new Set(own.map(([path]) => path))).reduce((all, own) => all.intersection(own));
}

/**
 * Names the files that the command writes by calls which the sweep does not see. Throws a Refusal if it sees no change
 * at all, unless the faults were chosen by name.
 */
export function unseenNotes(
  cleanRuns: readonly SweptRun[],
  places: readonly CallPlace[],
  { faults, only }: Asked,
): string[] {
  const changing = places.filter(({ operation }) => isOnPath(operation) && !["open", "read"].includes(operation));
  const seen = new Set(changing.map(({ subject }) => subject));
  // A file may have come with a folder that was renamed into place.
  const isSeen = (path: string): boolean => path !== "." && (seen.has(path) || isSeen(dirname(path)));

  const unseen = [...writtenFiles(cleanRuns)].filter((path) => !isSeen(path));
  if (unseen.length === 0 || only !== undefined || faults?.every((fault) => fault === "stdout")) return [];

  const more = unseen.length > 3 ? ` and ${unseen.length - 3} more` : "";
  const words = `no fault can strike the writing of ${unseen.slice(0, 3).join(", ")}${more}: no call for it was seen`;
  if (changing.length > 0 || faults) return [words];
  throw new Refusal(
    words,
    "a sweep cannot see mmap, io_uring, 32-bit programs or a server that was running already; " +
      "name with --faults the faults that still make sense",
  );
}
