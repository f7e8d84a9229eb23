import type { Problem } from "../../base/problem.ts";
import { addToTally } from "../../isolation/guard_tally.ts";
import { journalIn } from "../../model/protocol.ts";
import { recordGuardProblem } from "../../safety/journal.ts";

/** Tells the lane of a call that a guard objects to. */
export function reportCall(laneDir: string, problem: Problem): void {
  recordGuardProblem(journalIn(laneDir), problem);
  addToTally(laneDir, problem);
}
