// Targets that cannot start agree on everything, so a test in which none shows a sign of life may prove nothing.
import type { Finished } from "../suite/unit_runner.ts";
import { hasFailed } from "./pair.ts";

/** Whether a run passed although its target only ever ended non-zero, with empty stdout and an unchecked stderr. */
function isSilent(run: Finished): boolean {
  const all = run.outcome.observations ?? [];
  if (hasFailed(run) || all.length === 0 || all.some(({ values }) => "reply" in values)) return false;

  const own = all.filter(({ runsTarget }) => runsTarget);
  return (own.length > 0 ? own : all)
    .every(({ values, expectsMessage }) => values.exit_code !== 0 && values.stdout === "" && !expectsMessage);
}

/** Follows one test through its cases. */
export class SilenceWatch {
  readonly #seen = new Set<string | undefined>();
  #ran = 0;
  #hasSpoken = false;

  /** `cases` is how many the test has. */
  constructor(private readonly cases: number) {}

  /** Takes in the runs of one case. Returns true once all the cases are in, if every run of them was silent. */
  add(finished: readonly Finished[]): boolean {
    const ran = finished.filter(({ outcome }) => outcome.skipReason === undefined);
    this.#seen.add(finished[0].variant.caseName);
    this.#ran += ran.length;
    this.#hasSpoken ||= !ran.every(isSilent);
    return this.#seen.size === this.cases && this.#ran > 0 && !this.#hasSpoken;
  }
}
