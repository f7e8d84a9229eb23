// Parity's side of a run: checks the compared tests, and gives each target its verdict.
import { resolve } from "node:path";
import { combineRefusals, Refusal } from "../base/errors.ts";
import { isFile } from "../base/files.ts";
import { count } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import type { Variant } from "../formats/variants.ts";
import { comparedParts, type KnownDifference } from "../model/comparison.ts";
import type { Reporter } from "../suite/events.ts";
import type { Addition, Finished, TrialRunner } from "../suite/unit_runner.ts";
import { idleIgnore, refusalOf } from "./checks.ts";
import { describe, describeLeftOut } from "./describe.ts";
import { Shrinker, type ShrinkTerms } from "./differing_inputs.ts";
import { flawOf } from "./flaws.ts";
import { withInputs } from "./inputs.ts";
import { knownDifferencesOf, KnownLedger } from "./known.ts";
import { type Divergence, hasFailed, PairJudge } from "./pair.ts";
import { SilenceWatch } from "./silence.ts";

/** What the other targets have to say about one. */
interface Standing {
  /** Its first difference, and the two runs that show it. */
  failure?: { pair: Finished[]; divergence: Divergence };
  leftOut: Divergence[];
}

/** The first target that passed its own checks. One that is known to differ makes a poor reference, so it comes last. */
function referenceAmong(observed: readonly Finished[]): Finished {
  const passed = observed.filter((one) => !hasFailed(one));
  return passed.find(({ variant }) => knownDifferencesOf(variant).length === 0) ?? passed[0] ?? observed[0];
}

/** The cases of a corpus are many, so those that end alike are shown as one. The addition's group is its cause. */
function groupOf(
  { variant, outcome }: Finished,
  addition: Addition,
  leftOut: readonly Divergence[],
): string | undefined {
  if (!variant.input) return undefined;

  const problems = [...outcome.problems, ...addition.problems].map(({ kind, step, summary }) => [kind, step, summary]);
  const noted = leftOut.map(({ difference }) => difference!.root);
  return JSON.stringify([variant.stem, variant.target?.name, outcome.skipReason, problems, addition.group, noted]);
}

/** Compares the targets of the tests of one run. */
export class Comparer {
  readonly #judge: PairJudge;
  readonly #shrinker: Shrinker;
  readonly #ledgers = new Map<string, KnownLedger>();
  readonly #silences = new Map<string, SilenceWatch>();
  readonly #announced = new Set<string>();

  constructor(private readonly project: Project, private readonly terms: ShrinkTerms, private readonly emit: Reporter) {
    this.#judge = new PairJudge(project);
    this.#shrinker = new Shrinker(this.#judge, terms);
  }

  /** Refuses compared tests that contradict themselves, and gives tests with a corpus their final cases. */
  prepare(all: readonly Variant[]): Variant[] {
    const tests = [...Map.groupBy(all, ({ file }) => file).values()];
    const errors = tests.filter(([{ meta, target }]) => meta.compare && target)
      .flatMap((variants) => refusalOf(variants, this.project.repoRoot) ?? []);
    if (errors.length > 0) {
      throw combineRefusals(`${count(errors.length, "error")} in the test files; nothing was run`, errors);
    }
    this.#checkInputFlag(all);

    return tests.flatMap((declared) => {
      const hasCorpus = declared[0].input !== undefined;
      const variants = hasCorpus ? withInputs(declared, this.terms) : declared;
      const cases = new Set(variants.map(({ caseName }) => caseName)).size;
      // One input cannot show that a difference is gone from all the others.
      this.#ledgers.set(variants[0].file, new KnownLedger(hasCorpus && this.terms.input ? Infinity : cases));
      this.#silences.set(variants[0].file, new SilenceWatch(cases));
      return variants;
    });
  }

  /** Holds the targets of one case against each other. Returns an addition for each. */
  async compare(finished: readonly Finished[], runTrial: TrialRunner): Promise<Addition[]> {
    const ran = finished.filter(({ outcome }) => outcome.skipReason === undefined);
    const observed = ran.filter((one) => !flawOf(one));
    if (observed.length > 0) this.#announceSettings(observed[0].variant);
    if (observed.length === 1) {
      const [{ variant }] = observed;
      const message = `nothing was compared where only one target gave a result, first in ${variant.name}`;
      this.#announce("alone", "warning", message);
    }
    this.#announceSilence(finished);

    const { standings, met } = this.#judgeAll(observed);
    const isWhole = observed.length > 1 && !observed.some(hasFailed);
    const additions: Addition[] = [];
    for (const one of finished) {
      const standing = standings.get(one);
      const addition = standing
        ? await this.#additionFor(one, standing, isWhole ? met : undefined, runTrial)
        : { problems: ran.includes(one) && !hasFailed(one) ? [flawOf(one)!] : [] };
      if (standing && observed.length === 1) addition.notes = ["not compared: no other target gave a result"];

      const group = groupOf(one, addition, standing?.leftOut ?? []);
      additions.push({ ...addition, group });
    }
    return additions;
  }

  #judgeAll(observed: readonly Finished[]): { standings: Map<Finished, Standing>; met: Set<KnownDifference> } {
    const standings = new Map(observed.map((one): [Finished, Standing] => [one, { leftOut: [] }]));
    const met = new Set<KnownDifference>();
    const reference = referenceAmong(observed);
    const others = observed.filter((one) => one !== reference);

    for (const [index, one] of others.entries()) {
      const standing = standings.get(one)!;
      // Where the reference is excused, the others must still agree among themselves.
      const peers = knownDifferencesOf(reference.variant).length > 0 ? others.slice(0, index) : [];
      for (const peer of [reference, ...peers]) {
        const verdict = this.#judge.judge(peer, one);
        for (const known of verdict.met) met.add(known);
        if (verdict.divergence) standing.failure ??= { pair: [peer, one], divergence: verdict.divergence };
        if (peer === reference) standing.leftOut = verdict.leftOut;
      }
    }
    return { standings, met };
  }

  /** `met` is absent if a run was cut short, since a known difference may then just not have been reached. */
  async #additionFor(
    { variant }: Finished,
    { failure, leftOut }: Standing,
    met: ReadonlySet<KnownDifference> | undefined,
    runTrial: TrialRunner,
  ): Promise<Addition> {
    let addition: Addition = { problems: [], notes: leftOut.map(describeLeftOut) };
    if (failure && variant.input) addition = await this.#shrinker.report(failure, runTrial);
    else if (failure) addition = { problems: [await describe(failure.divergence)] };

    const stale = met && this.#ledgers.get(variant.file)!.settle(variant, met);
    if (!stale?.problems.length) return addition;
    return { problems: [...addition.problems, ...stale.problems], rerunArgs: stale.needsAllCases ? [] : undefined };
  }

  #checkInputFlag(all: readonly Variant[]): void {
    const { cwd, input } = this.terms;
    if (input === undefined) return;

    if (!isFile(resolve(cwd, input))) throw new Refusal(`--input ${input}: no such file`, "name a file that exists");
    if (!all.some((variant) => variant.input)) {
      throw new Refusal("--input has no effect: no test has cases_from", "leave it out, or add cases_from to a test");
    }
  }

  /** Says what a reader could otherwise get wrong about a test. */
  #announceSettings({ stem, meta, input }: Variant): void {
    if (input?.content) {
      this.#announce("seed", "note", `mutations have seed ${this.terms.mutationSeed}; --mutation-seed N gives others`);
    }

    const idle = idleIgnore(meta);
    if (idle !== undefined) {
      const fix = `remove it, write compare = "all", or for a key in JSON write "stdout.${idle}" or "reply.${idle}"`;
      this.#announce(`ignore ${stem}`, "warning", `${stem} ignores "${idle}", which is not compared anyway; ${fix}`);
    }

    if (comparedParts(meta).includes("files") && (meta.workdir ?? this.project.config.suite.workdir) === "repo") {
      const message = `${stem} works in the repo, whose files are not compared; set workdir = "scratch"`;
      this.#announce(`workdir ${stem}`, "warning", message);
    }
  }

  #announceSilence(finished: readonly Finished[]): void {
    const { file, stem } = finished[0].variant;
    if (!this.#silences.get(file)!.add(finished)) return;

    const what = `in ${stem} every target always ended non-zero with empty stdout, so perhaps none ever ran`;
    this.#announce(
      `silence ${stem}`,
      "warning",
      `${what}; read its logs, and if that is meant, check stderr in a step`,
    );
  }

  /** Prints a notice, once for each key. Unlike a test's notes, it is also shown in a quiet run. */
  #announce(key: string, level: "note" | "warning", message: string): void {
    if (!this.#announced.has(key)) this.emit({ type: "notice", level, message });
    this.#announced.add(key);
  }
}
