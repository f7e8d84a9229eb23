// For each cause of a difference, finds one small input, and saves it.
import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { clip, count } from "../base/text.ts";
import { now } from "../base/time.ts";
import { stateDir } from "../config/state_dir.ts";
import type { Addition, Finished, TrialRunner } from "../suite/unit_runner.ts";
import { causeOf } from "./cause.ts";
import { describe } from "./describe.ts";
import { bytesOf, type InputChoices, MOST_VARIED_MB } from "./inputs.ts";
import type { Divergence, PairJudge } from "./pair.ts";
import { toByteText } from "./pieces.ts";
import { shrink } from "./shrink.ts";

/** What shrinking needs to know of the run. */
export interface ShrinkTerms extends InputChoices {
  repoRoot: string;
  signal: AbortSignal;
  /** A trial would then write its own output over a snapshot. */
  updatesSnapshots: boolean;
}

/** How long shrinking may take, in seconds. */
interface ShrinkLimits {
  eachCause: number;
  wholeRun: number;
}

/** Two runs of one input, and where they part. */
interface Example {
  pair: readonly Finished[];
  divergence: Divergence;
}

const LIMITS: ShrinkLimits = { eachCause: 20, wholeRun: 120 };

/** What a cut input brings about in the ordinary way. Anything else is damage, which must not go unreported. */
function isHarmless({ kind, isDamage }: Problem): boolean {
  return ["assertion", "timeout", "unhelpful", "spawn_error", "error"].includes(kind) && !isDamage;
}

/** An input on one line. Text stands as it is, unless it needs escapes. */
function showInput(bytes: Uint8Array): string {
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, 1000));
  if (/^(?![ "])[^\p{C}\p{Zl}\p{Zp}\ufffd]+(?<! )$/u.test(text)) return clip(text, 200);

  const hex = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const literal = JSON.stringify(toByteText(bytes.subarray(0, 200)));
  return clip(literal.replace(/[^ -~]/g, hex), 200);
}

/** Shrinks the first input that shows each cause. The others of that cause share its report. */
export class Shrinker {
  readonly #reports = new Map<string, Promise<Addition>>();
  #secondsLeft: number;

  constructor(
    private readonly judge: PairJudge,
    private readonly terms: ShrinkTerms,
    private readonly limits: ShrinkLimits = LIMITS,
  ) {
    this.#secondsLeft = limits.wholeRun;
  }

  /** The failure of a case whose input makes two targets differ. */
  report(example: Example, runTrial: TrialRunner): Promise<Addition> {
    const group = `${example.pair[0].variant.stem} ${causeOf(example.divergence, example.pair)}`;
    if (!this.#reports.has(group)) {
      this.#reports.set(group, this.#shrink(example, runTrial).then((addition) => ({ ...addition, group })));
    }
    return this.#reports.get(group)!;
  }

  #whyNotShrink({ pair: [{ variant }] }: Example, size: number): string | undefined {
    if (variant.meta.makesCommit) return "each try would commit";
    if (this.terms.updatesSnapshots) return "--update is on";
    if (size > MOST_VARIED_MB * 2 ** 20) return `it is above ${MOST_VARIED_MB} MB`;
    return this.#secondsLeft > 0 ? undefined : `the run's ${this.limits.wholeRun}s for shrinking are spent`;
  }

  async #shrink(first: Example, runTrial: TrialRunner): Promise<Addition> {
    const { variant } = first.pair[0];
    const original = bytesOf(variant.input!);
    const origin = variant.input!.content
      ? `${variant.caseName} of ${basename(variant.input!.file)}, seed ${this.terms.mutationSeed}`
      : variant.caseName;

    const obstacle = this.#whyNotShrink(first, original.length);
    if (obstacle) return await this.#present(first, original, `${origin}; not shrunk: ${obstacle}`, []);

    const cause = causeOf(first.divergence, first.pair);
    const seconds = Math.min(this.limits.eachCause, this.#secondsLeft);
    const deadline = now() + seconds;
    const damage: Problem[] = [];
    let smallest = first;

    // Booked ahead, since other causes are shrunk at the same time.
    this.#secondsLeft -= seconds;
    const { bytes, isComplete } = await shrink(original, async (candidate) => {
      if (now() >= deadline || this.terms.signal.aborted || damage.length > 0) return undefined;

      const pair = await this.#try(first.pair, candidate, deadline, runTrial);
      const { divergence } = this.judge.judge(pair[0], pair[1]);
      if (divergence && causeOf(divergence, pair) === cause) {
        smallest = { pair, divergence };
        return true;
      }

      const harms = pair.flatMap(({ outcome }) => outcome.problems).filter((problem) => !isHarmless(problem));
      damage.push(
        ...harms.map((harm) => ({ ...harm, summary: `on the cut input ${showInput(candidate)}: ${harm.summary}` })),
      );
      return now() < deadline ? false : undefined;
    });
    this.#secondsLeft += deadline - now();

    const history = bytes.length < original.length ? `shrunk from ${original.length} in ${origin}` : `all of ${origin}`;
    const isLate = now() >= deadline ? ` after ${Math.ceil(seconds)}s; the rerun goes on from here` : "";
    return await this.#present(smallest, bytes, isComplete ? history : `${history}; stopped early${isLate}`, damage);
  }

  /** Runs both targets on another input. One that hangs on it may use up only a part of the time. */
  async #try(pair: readonly Finished[], bytes: Uint8Array, deadline: number, run: TrialRunner): Promise<Finished[]> {
    const tried: Finished[] = [];
    for (const { variant, seconds } of pair) {
      const varied = { ...variant, input: { ...variant.input!, content: (): Uint8Array => bytes } };
      const limit = Math.min(2 + 5 * seconds, Math.max(deadline - now(), 0.01));
      // The same case as before, so that the same known differences hold.
      tried.push({ variant, outcome: await run(varied, limit), seconds });
    }
    return tried;
  }

  async #present(
    { pair, divergence }: Example,
    bytes: Uint8Array,
    history: string,
    more: Problem[],
  ): Promise<Addition> {
    const { stem, input } = pair[0].variant;
    const digest = createHash("sha256").update(bytes).digest("hex").slice(0, 8);
    // Under its old name, since a tool may go by that.
    const path = join(stateDir(this.terms.repoRoot), "inputs", stem, digest, basename(input!.file));

    const problem = await describe(divergence, true);
    const shownInput = `input: ${showInput(bytes)} (${count(bytes.length, "byte")}, ${history})`;
    problem.details = [shownInput, problem.details].filter(Boolean).join("\n");
    const problems = [problem, ...more];
    try {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeFileSync(path, bytes);
    } catch (error) {
      return { problems, notes: [`cannot save the input as ${path}: ${reasonOf(error)}`] };
    }

    const shown = displayPath(path, this.terms.cwd);
    problem.fix += `; to keep this input as a case, copy ${shown} into the corpus`;
    return { problems, rerunArgs: ["--input", shown] };
  }
}
