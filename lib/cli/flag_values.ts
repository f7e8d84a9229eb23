import { UsageError } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";

/** A flag's value as a whole number of at least `least`; undefined if the flag was not given. */
export function wholeNumber(flag: string, text: string | undefined, least: number): number | undefined {
  if (text === undefined) return undefined;
  const number = Number(text);
  if (/^\d+$/.test(text) && Number.isSafeInteger(number) && number >= least) return number;
  throw new UsageError(
    `${flag}: expected a whole number of at least ${least}, got "${text}"`,
    `write, say, ${flag} ${least + 1}`,
  );
}

/** A flag's value as one of some choices; undefined if the flag was not given. */
export function oneOf<const Choice extends string>(
  flag: string,
  text: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  if (text === undefined) return undefined;
  const chosen = choices.find((choice) => choice === text);
  if (chosen !== undefined) return chosen;
  throw new UsageError(`${flag}: expected ${choices.join(" or ")}, got "${text}"`, suggest(text, choices));
}
