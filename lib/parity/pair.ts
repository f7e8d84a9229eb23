// Holds the whole run of one target against that of another.
import type { Project } from "../config/types.ts";
import { comparedParts, type KnownDifference } from "../model/comparison.ts";
import type { Observation } from "../model/job.ts";
import type { Finished } from "../suite/unit_runner.ts";
import { Leeway, stepDifferences } from "./difference.ts";
import { type FieldDifference, type FieldRoot, knownMatcher, PART_OF_ROOT } from "./fields.ts";
import { FilePair } from "./file_differences.ts";
import { knownDifferencesOf } from "./known.ts";
import { type NameMasker, nameMasker, ownNamesOf } from "./own_names.ts";

/** Where two runs part. */
export interface Divergence {
  /** The names of the reference and of the target that is held against it. */
  names: [string, string];
  step: string;
  /** Absent if only one of them got to the step. */
  difference?: FieldDifference;
  /** The one that did, in that case. */
  onlyIn?: string;
  /** How the command of that step ended on each side. */
  endings: string;
  /** Whether the output was too long for the leeway that might have excused it. */
  isTooLong?: boolean;
}

/** What came of comparing two runs. */
interface PairVerdict {
  /** The first difference that nothing excuses. */
  divergence?: Divergence;
  /** The first difference in each part that `compare = true` leaves out. */
  leftOut: Divergence[];
  /** The known differences that were met. */
  met: Set<KnownDifference>;
}

const ROOTS = Object.keys(PART_OF_ROOT) as FieldRoot[];
const LAST_LOOK = "the end of the test";

/** Whether a target failed one of its own checks. */
export function hasFailed({ outcome }: Finished): boolean {
  return outcome.problems.length > 0;
}

/** The name of the target that ran. */
function targetOf({ variant }: Finished): string {
  return variant.target!.name;
}

function* valueDifferences(
  sides: readonly Observation[],
  roots: readonly FieldRoot[],
  leeway: Leeway,
): Generator<Pick<Divergence, "difference" | "isTooLong">> {
  for (const root of roots) {
    const isCut = sides.some(({ cutStreams }) => cutStreams?.includes(root));
    const isTooLong = isCut && leeway.readsAsData(root as "stdout" | "stderr");
    for (const difference of stepDifferences(sides[0].values, sides[1].values, root, leeway)) {
      yield { difference, isTooLong };
    }
  }
}

/** The ends of two runs' sessions, side by side. A session that one run never began has printed nothing there. */
function pairSessionEnds(left: Finished, right: Finished): Observation[][] {
  const sides = [left, right].map(({ outcome }) => outcome.sessionEnds ?? []);
  const longer = sides[0].length > sides[1].length ? sides[0] : sides[1];
  return longer.map(({ step }, index) => sides.map((ends) => ends[index] ?? { step, values: { stderr: "" } }));
}

function* divergences(left: Finished, right: Finished, roots: FieldRoot[], leeway: Leeway): Generator<Divergence> {
  const names: Divergence["names"] = [targetOf(left), targetOf(right)];
  const [expected, actual] = [left, right].map(({ outcome }) => outcome.observations ?? []);
  const shared = Math.min(expected.length, actual.length);
  const files = roots.includes("files") ? new FilePair(leeway) : undefined;

  let endings = "";
  for (let index = 0; index < shared; index++) {
    const sides = [expected[index], actual[index]];
    const { step } = actual[index];
    endings = sides.map(({ values }) => values.signal ?? values.exit_code).join(" ");

    for (const found of valueDifferences(sides, roots, leeway)) yield { names, step, endings, ...found };
    const inFiles = files?.advance(sides[0].files, sides[1].files) ?? [];
    for (const difference of inFiles) yield { names, step, difference, endings };
  }

  // A target that failed stopped early, and has said why already.
  if (hasFailed(left) || hasFailed(right)) return;

  if (expected.length !== actual.length) {
    const [onlyIn, { step }] = expected.length > shared ? [names[0], expected[shared]] : [names[1], actual[shared]];
    yield { names, step, onlyIn, endings };
    return;
  }
  for (const sides of pairSessionEnds(left, right)) {
    for (const found of valueDifferences(sides, roots, leeway)) yield { names, step: sides[0].step, endings, ...found };
  }

  const atTheEnd = files?.advance(left.outcome.finalFiles, right.outcome.finalFiles) ?? [];
  for (const difference of atTheEnd) yield { names, step: LAST_LOOK, difference, endings };
}

/** Compares runs, two at a time. */
export class PairJudge {
  readonly #maskers = new Map<string, NameMasker>();

  constructor(private readonly project: Project) {}

  judge(reference: Finished, other: Finished): PairVerdict {
    const { meta } = other.variant;
    const parts = comparedParts(meta);
    const isCompared = (root: FieldRoot): boolean => parts.includes(PART_OF_ROOT[root]);
    const leeway = new Leeway(meta, this.#maskerFor(targetOf(reference), targetOf(other)));
    const excuses = [reference, other].flatMap(({ variant }) => knownDifferencesOf(variant))
      .map((known) => ({ known, covers: knownMatcher(known.field) }));

    const verdict: PairVerdict = { leftOut: [], met: new Set() };
    for (
      const found of divergences(reference, other, meta.compare === true ? ROOTS : ROOTS.filter(isCompared), leeway)
    ) {
      const { difference } = found;
      if (difference && !isCompared(difference.root)) {
        if (!verdict.leftOut.some((noted) => noted.difference!.root === difference.root)) verdict.leftOut.push(found);
        continue;
      }

      const fitting = excuses.filter(({ covers }) => difference && covers(difference));
      for (const { known } of fitting) verdict.met.add(known);
      if (fitting.length === 0) verdict.divergence ??= found;
      // The rest matters only to tell which known differences still hold.
      if (verdict.divergence && verdict.met.size === excuses.length) break;
    }
    return verdict;
  }

  #maskerFor(left: string, right: string): NameMasker {
    const key = `${left} ${right}`;
    if (!this.#maskers.has(key)) {
      this.#maskers.set(key, nameMasker(ownNamesOf(left, this.project), ownNamesOf(right, this.project)));
    }
    return this.#maskers.get(key)!;
  }
}
