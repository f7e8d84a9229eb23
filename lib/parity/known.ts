// `known_differences`: which apply to a run, and which no longer hold.
import { basename } from "node:path";
import type { Problem } from "../base/problem.ts";
import type { Variant } from "../formats/variants.ts";
import type { KnownDifference } from "../model/comparison.ts";

/** Whether a variant is the named case. A case of a corpus may also be named by its file. */
export function isCase({ caseName, input }: Variant, name: string): boolean {
  const fileName = input && !input.content ? basename(input.file) : undefined;
  return [caseName, fileName].some((own) => own?.normalize() === name.normalize());
}

/** The known differences of a variant's own target and case. */
export function knownDifferencesOf(variant: Variant): KnownDifference[] {
  return (variant.meta.knownDifferences ?? []).filter((known) =>
    known.target === variant.target?.name && (known.case === undefined || isCase(variant, known.case))
  );
}

function staleProblem({ target, field, reason }: KnownDifference, where: string): Problem {
  return {
    kind: "parity",
    summary: `${target} no longer differs in ${field}${where}, though that is listed as known: ${reason}`,
    fix: "remove the entry from known_differences",
  };
}

/** Follows the known differences of one test through its cases. */
export class KnownLedger {
  /** For each entry without a case, by its place in the list: the cases that have not shown it. */
  readonly #misses = new Map<number, Set<string | undefined>>();

  /** `cases` is how many the test has. An entry without a case is stale only if none of them shows it. */
  constructor(private readonly cases: number) {}

  /** Takes in the entries that a fully compared run has met, and returns a problem for each that is stale. */
  settle(variant: Variant, met: ReadonlySet<KnownDifference>): { problems: Problem[]; needsAllCases: boolean } {
    const problems: Problem[] = [];
    let needsAllCases = false;
    for (const known of knownDifferencesOf(variant).filter((entry) => !met.has(entry))) {
      if (known.case !== undefined || this.cases === 1) {
        problems.push(staleProblem(known, ""));
        continue;
      }

      const place = variant.meta.knownDifferences!.indexOf(known);
      const misses = (this.#misses.get(place) ?? new Set()).add(variant.caseName);
      this.#misses.set(place, misses);
      if (misses.size === this.cases) {
        problems.push(staleProblem(known, " in any case"));
        needsAllCases = true;
      }
    }
    return { problems, needsAllCases };
  }
}
