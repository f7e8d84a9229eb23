import { isTable } from "../../base/data.ts";
import { type Problem, TestFailure } from "../../base/problem.ts";
import { quote } from "../../base/text.ts";
import { stepKeys } from "../../model/syntax/steps.ts";
import type { Context } from "../../model/types.ts";

const REMEDIES = {
  issueId: "set suite.issue_id in the config",
  target: `add targets: "all" to the test, or move it under parity/`,
} as const;

/** The keys of a plan that name a command or a place. */
const PLACE_KEYS = new Set(["steps", "cleanupPaths", ...stepKeys("placeKeys")]);

function wordsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  if (!isTable(value)) return [value];
  return Object.entries(value).flatMap(([key, inner]) =>
    PLACE_KEYS.has(key) && inner !== undefined ? wordsIn(inner) : []
  );
}

/**
 * Tracks which fields of `ctx` a test has read although they have no value. Reading one is allowed, for instance to
 * skip. Using it in a path is not: a check that `issue_undefined` is absent would always pass.
 */
export class UnsetFields {
  readonly #read = new Set<keyof typeof REMEDIES>();

  /** Makes a context record such reads. Copying or printing the context does not count as one. */
  watch(context: Context): Context {
    for (const name of Object.keys(REMEDIES) as (keyof typeof REMEDIES)[]) {
      if (context[name] !== undefined) continue;
      Object.defineProperty(context, name, { enumerable: false, get: () => void this.#read.add(name) });
    }
    return context;
  }

  /** Fails if the missing value has got into a plan, or into a command's words. */
  check(planOrArgv: unknown): void {
    const [name] = this.#read;
    if (name === undefined) return;
    const spoilt = wordsIn(planOrArgv).filter((word) => word === undefined || String(word).includes("undefined"));
    if (spoilt.length === 0) return;
    const where = spoilt[0] === undefined ? "" : `, as in ${quote(spoilt[0])}`;
    throw new TestFailure({ kind: "error", summary: `ctx.${name} is used but not set${where}`, fix: REMEDIES[name] });
  }

  /** Adds a hint about those fields to a problem, since they are its likely cause. */
  explain(problem: Problem): Problem {
    const hints = [...this.#read].filter((name) => problem.fix !== REMEDIES[name])
      .map((name) => `the test read ctx.${name}, which is not set: ${REMEDIES[name]}`);
    return hints.length === 0 ? problem : { ...problem, fix: [problem.fix, ...hints].join("\n") };
  }
}
