// The cases of a test with `cases_from`: its files, their mutations, or the one file of `--input`.
import { basename, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { type CaseInput, caseNameOf } from "../formats/corpus.ts";
import type { Variant } from "../formats/variants.ts";
import { mutate, pickBySeed } from "./mutate.ts";

/** What the command line says about inputs. */
export interface InputChoices {
  cwd: string;
  mutationSeed: number;
  /** `--input`, as typed. */
  input?: string;
}

/** The largest input that is mutated or shrunk. Each variation travels to a lane whole. */
export const MOST_VARIED_MB = 8;

/** The bytes of an input. */
export function bytesOf({ file, content }: CaseInput): Uint8Array {
  try {
    return content?.() ?? Deno.readFileSync(file);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(`cannot read the input ${file}: ${reasonOf(error)}`, "leave the corpus alone during a run");
  }
}

function asCase(variant: Variant, caseName: string, input: CaseInput, rerunArgs: string[]): Variant {
  const name = `${variant.stem}${variant.target ? `[${variant.target.name}]` : ""}[${caseName}]`;
  return { ...variant, name, caseName, input: { ...input, rerunArgs } };
}

/** Mutation number N depends on the seed and the corpus alone, so that `-k` and `--shard` meet the same one. */
function mutationsOf(files: readonly Variant[], seed: number): Variant[] {
  return Array.from({ length: files[0].meta.mutations ?? 0 }, (_, index) => {
    const [caseName, ownSeed] = [`mutation+${index + 1}`, `${seed} ${index}`];
    const origin = pickBySeed(files, ownSeed);
    const input = { ...origin.input!, content: (): Uint8Array => mutate(bytesOf(origin.input!), ownSeed) };
    return asCase(origin, caseName, input, ["-k", `][${caseName}]`, "--mutation-seed", String(seed)]);
  });
}

/** The variants of one test that has a corpus, as they are to run. */
export function withInputs(variants: readonly Variant[], { cwd, mutationSeed, input }: InputChoices): Variant[] {
  // Targets must start from the same bytes, also if one of them changes its input.
  const isCopied = Boolean(variants[0].meta.compare);

  return [...Map.groupBy(variants, ({ target }) => target?.name).values()].flatMap((own) => {
    if (input !== undefined) {
      return asCase(own[0], caseNameOf(basename(input)), { file: resolve(cwd, input), isCopied }, ["--input", input]);
    }
    const files = own.map((variant) => ({ ...variant, input: { ...variant.input!, isCopied } }));
    return [...files, ...mutationsOf(files, mutationSeed)];
  });
}
