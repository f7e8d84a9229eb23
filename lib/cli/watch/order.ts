// What `--watch` remembers from run to run, to put the likeliest failures first.
import { attempt } from "../../base/files.ts";
import type { Project } from "../../config/types.ts";
import { mergeFence, NO_FENCE } from "../../fence/settings.ts";
import type { TestResult } from "../../suite/events.ts";
import { readLastFailed } from "../../suite/last_failed.ts";
import type { Priority } from "../../suite/priority.ts";
import { runsAlone } from "../../suite/run.ts";
import type { Selection, Unit } from "../../suite/selection.ts";

/** More would delay the first result. */
const MOST_EARLY_FILES = 10;

/** Orders each run: the tests that failed, then those that were saved, then the rest. */
export class RunOrder {
  /** The names of the tests that are free to change the repo. */
  readonly inRepo: Set<string> = new Set();
  /** Whether the fence keeps all the others out of it. */
  isFenced = false;
  project?: Project;
  #failed?: Set<string>;
  #last?: Selection;

  /** `fenceFlag` is the value of `--fence`. */
  constructor(private readonly fenceFlag: string | undefined) {}

  /** Remembers a verdict. */
  note({ name, status }: TestResult): void {
    if (status === "failed") this.#failed?.add(name);
    else this.#failed?.delete(name);
  }

  /** Whether a test that was selected stands in a file. */
  hasFile(path: string): boolean {
    return [...this.#last?.guards ?? [], ...this.#last?.units ?? []].some(([{ file }]) => file === path);
  }

  #fencesAll({ guards, units }: Selection): boolean {
    return [...guards, ...units].every(([{ name, meta }]) => {
      const fence = mergeFence(this.project!.config.fence ?? NO_FENCE, meta.fence);
      const staysOut = (this.fenceFlag ?? fence.mode) === "block" && fence.write.every((path) => /^[~/]/.test(path));
      return staysOut || this.inRepo.has(name);
    });
  }

  /** Call this when the config has changed, since the guard test may be another one. */
  forgetSelection(): void {
    this.#last = undefined;
  }

  #hasFailed(unit: Unit): boolean {
    this.#failed ??= attempt(() => readLastFailed(this.project!)) ?? new Set();
    return unit.some(({ name }) => this.#failed!.has(name));
  }

  #earlyFiles(savedTests: readonly string[]): string[] {
    if (!this.#last) return [];
    const { guards, units } = this.#last;
    const filesOf = (some: readonly Unit[]): string[] => [...new Set(some.map(([{ file }]) => file))];
    const failed = filesOf(units.filter((unit) => this.#hasFailed(unit))).slice(0, MOST_EARLY_FILES);
    const likely = [...failed, ...savedTests.slice(0, MOST_EARLY_FILES)];
    return [...filesOf(guards), ...likely.length > 0 ? likely : filesOf(units.slice(0, 1))];
  }

  /** The priority for the run that follows a save. */
  after(savedTests: readonly string[]): Priority {
    const saved = new Set(savedTests);
    const rank = (unit: Unit): number => this.#hasFailed(unit) ? 0 : saved.has(unit[0].file) ? 1 : 2;
    return {
      files: new Set(this.#earlyFiles(savedTests)),
      arrange: (selection, isWhole) => {
        if (isWhole) this.#last = selection;
        for (const unit of [...selection.guards, ...selection.units]) {
          const isInRepo = runsAlone(unit, this.project!);
          for (const { name } of unit) this.inRepo[isInRepo ? "add" : "delete"](name);
        }
        this.isFenced = this.#fencesAll(selection) && (isWhole || this.isFenced);
        return selection.units.toSorted((left, right) => rank(left) - rank(right));
      },
    };
  }
}
