// Finds out what recovery makes of the damage. The point is run again for that, so `after_fault` steps cannot disturb it.
import { runSideBySide } from "../../base/scheduler.ts";
import type { CleanResult } from "./judging/clean_result.ts";
import { flawsAfter, type PointResult } from "./judging/point_result.ts";
import { needsRecovery } from "./judging/recovery.ts";
import type { Runs } from "./runs.ts";

/** How often a point is run again before its damage counts as not coming back. */
export const MOST_REPLAYS = 3;

/** The same for runs that left the same, as far as that can be told. One recovery then stands for them all. */
function stateKey({ point, run }: PointResult, clean: CleanResult): string {
  const states = run!.changes.filter(([, { before, after }]) => before || after?.type !== "folder")
    .map(([path, { after }]) => {
      const name = clean.paths.stableName(path);
      const isExact = clean.goals.get(path)?.varies === false;
      return `${name}:${isExact ? after?.content : name === path ? after?.size : Boolean(after?.size)}`;
    });
  const flaws = flawsAfter(point, run!, run!.changes, clean).map(({ kind, path }) =>
    `${kind}:${clean.paths.stableName(path)}`
  );
  return [...states, ...flaws].sort().join("\0");
}

async function recoverOne(runs: Runs, result: PointResult, clean: CleanResult): Promise<PointResult | undefined> {
  for (let tries = 0; tries < MOST_REPLAYS; tries++) {
    const again = await runs.at(result.point, { recovers: true });
    if (needsRecovery(again, clean)) return again;
  }
  return undefined;
}

/** Gives each result that needs one its recovery, in place. */
export async function addRecoveries(
  runs: Runs,
  results: readonly PointResult[],
  clean: CleanResult,
  jobs: number,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const needy = results.filter((result) => needsRecovery(result, clean));
  // The user's own commands may look into what the key leaves out, such as a journal's content.
  const sets = Map.groupBy(needy, (result) => result.run!.hasOwnRecovery ? result : stateKey(result, clean));
  let done = 0;

  await runSideBySide([...sets], jobs, async ([key, members]) => {
    let shared: PointResult | undefined;
    for (const result of members) {
      const again = shared ?? await recoverOne(runs, result, clean);
      onProgress(++done, needy.length);
      if (!again) continue;

      if (stateKey(again, clean) === key) shared = again;
      result.run = shared && again.point !== result.point
        ? { ...result.run!, recovery: again.run!.recovery }
        : again.run;

      // What recovery does is under the rules and the fence too.
      const known = new Set(result.problems.map(({ summary }) => summary));
      const violations = again.problems.filter(({ kind }) => kind === "prohibited" || kind === "breach");
      result.problems = [...result.problems, ...violations.filter(({ summary }) => !known.has(summary))];
    }
  });
}
