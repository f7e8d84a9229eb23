import { dirname } from "node:path";
import type { Problem } from "../../../base/problem.ts";
import { BASIC_FAULTS } from "../../../model/faults.ts";
import { FAULT_TABLE } from "../../faults/table.ts";
import type { Point } from "../../points.ts";
import type { Ending, PathChange, SweptRun } from "../../swept_run.ts";
import type { CleanResult } from "./clean_result.ts";
import { findFlaws, type Flaw } from "./damage.ts";
import { lostSources, sparingUsedSources } from "./sources.ts";

/** A point that has been run. `run` is absent if the test failed before it came to the command. */
export interface PointResult {
  point: Point;
  run?: SweptRun;
  problems: readonly Problem[];
}

/** How a command ended, as in "exited 1". */
export function describeEnd({ exit }: Ending): string {
  if (!exit) return "did not finish";
  return exit.signal ? `was killed by ${exit.signal}` : `exited ${exit.code}`;
}

/** Whether the command told its user that all went well, and nothing took that back. */
export function claimsSuccess(point: Point, run: SweptRun): boolean {
  return run.exit?.code === 0 && !FAULT_TABLE[point.fault].isAbrupt;
}

/** The flaws in what a faulted run changed, or in what became of that during recovery. */
export function flawsAfter(point: Point, run: SweptRun, list: [string, PathChange][], clean: CleanResult): Flaw[] {
  const changes = new Map(list);

  // A file of its own that the command was not let to delete is no litter, nor are the folders that hold it.
  if (point.place?.operation === "delete") {
    for (let path = run.hit?.subject ?? "."; path !== "."; path = dirname(path)) {
      if (!changes.get(path)?.before && !clean.goals.has(path)) changes.delete(path);
    }
  }

  const flaws = sparingUsedSources(findFlaws(changes, clean), changes, clean);
  // Tests that name the basic faults were written against these rules alone, and must keep their verdict.
  if (BASIC_FAULTS.includes(point.fault)) return flaws.filter(({ isBySize }) => !isBySize);

  const sources = lostSources(changes, clean);
  const told = new Set(sources.map(({ path }) => path));
  return [...sources, ...flaws.filter(({ path }) => !told.has(path))];
}
