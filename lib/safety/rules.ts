import { basename } from "node:path";
import { ACCEPTS_PREFIXES } from "./presets.ts";

/** A program, the subcommand words that must come first, and the flags that may stand anywhere. */
export interface Rule {
  text: string;
  program: string;
  words: string[];
  flags: string[];
}

const SCRIPT_EXTENSION = /(?<=.)\.(?:[cm]?[jt]s|py|sh|bash|rb|pl|php|exe)$/;

/** The name by which rules know a file: `claude` for `/opt/bin/claude.js`. */
export function programName(path: string): string {
  return basename(path).replace(SCRIPT_EXTENSION, "");
}

/** `+nightly` counts, since cargo takes it before the subcommand. */
function isFlag(word: string): boolean {
  return word.length > 1 && (word[0] === "-" || word[0] === "+");
}

/** Reads a rule such as `git push --force`. */
function parseRule(text: string): Rule {
  const [program, ...rest] = text.trim().split(/\s+/);
  return {
    text,
    program: programName(program),
    words: rest.filter((word) => !isFlag(word)),
    flags: rest.filter(isFlag),
  };
}

/**
 * A rule in each of its meanings: `prod` in `kubectl --context prod` is a subcommand, or else the flag's value.
 * In the last of them, every word that can be a value is one.
 */
export function meaningsOf(text: string): Rule[] {
  const [program, ...rest] = text.trim().split(/\s+/);
  let lines = [program];
  rest.forEach((word, index) => {
    const mayBeValue = index > 0 && !isFlag(word) && isFlag(rest[index - 1]) && !rest[index - 1].includes("=");
    lines = lines.flatMap((line) => mayBeValue ? [`${line} ${word}`, `${line}=${word}`] : `${line} ${word}`);
  });
  return lines.map((line) => ({ ...parseRule(line), text }));
}

/** Reads an exception. A word after a flag is its value: `--env staging` must not free `staging --env prod`. */
export function parseException(text: string): Rule {
  return meaningsOf(text).at(-1)!;
}

function flagsIn(args: readonly string[]): string[] {
  const end = args.indexOf("--");
  return args.slice(0, end < 0 ? undefined : end).filter(isFlag);
}

/** Every value that a flag may have been given, as in `--env x`, `--env=x`, `-e x`, `-ex` and `-ve x`. */
function valuesOf(name: string, args: readonly string[]): string[] {
  const spelling = /^-[A-Za-z]$/.test(name) ? new RegExp(`^-[A-Za-z]*?${name[1]}`) : undefined;
  return args.flatMap((word, index) => {
    const own = word === name || word.startsWith(`${name}=`) ? name : spelling?.exec(word)?.[0];
    if (own === undefined) return [];
    return word === own ? args[index + 1] ?? "" : word.slice(own.length).replace(/^=/, "");
  });
}

/** `--force` is also in `--force=yes`, and `-f` in `-uf` and `-fx.yaml`. */
function mayHaveFlag(given: readonly string[], flag: string, args: readonly string[]): boolean {
  if (given.some((word) => word === flag || word.startsWith(`${flag}=`))) return true;
  const [name, value] = flag.split(/=(.*)/);
  if (value !== undefined) return valuesOf(name, args).includes(value);
  if (!/^-[A-Za-z]{1,3}$/.test(flag)) return false;
  const letters = given.map((word) => word.match(/^-[A-Za-z]+/)?.[0] ?? "").join("");
  return [...flag.slice(1)].every((letter) => letters.includes(letter));
}

/**
 * Whether an exception's flag is given in full, and no other argument contradicts it. Wrappers often put a default
 * first, which a later flag overrides.
 */
function surelyHasFlag(given: readonly string[], flag: string, args: readonly string[]): boolean {
  const [name, value] = flag.split(/=(.*)/);
  if (value !== undefined) {
    return (given.includes(name) || given.includes(flag)) && valuesOf(name, args).every((one) => one === value);
  }
  const opposite = flag.startsWith("--no-") ? `--${flag.slice("--no-".length)}` : flag.replace(/^--?/, "--no-");
  return given.includes(flag) && !given.some((word) => word === opposite || word.startsWith(`${flag}=`));
}

/** One way to read the arguments so far: how many subcommand words there were, and the rules that they fit. */
interface ArgumentReading {
  depth: number;
  rules: Rule[];
}

/** Reads one more subcommand word. Exceptions match only whole words: allowing `gt upgrade` must not allow `gt up`. */
function advance({ depth, rules }: ArgumentReading, word: string, exceptions: readonly Rule[]): ArgumentReading {
  const fits = (rule: Rule): boolean => {
    if (depth >= rule.words.length || rule.words[depth] === word) return true;

    const takesPrefix = ACCEPTS_PREFIXES.has(rule.program) && !exceptions.includes(rule);
    return takesPrefix && word !== "" && rule.words[depth].startsWith(word);
  };
  return { depth: depth + 1, rules: rules.filter(fits) };
}

/**
 * The first of `rules` that a program's arguments match, unless one of `exceptions` does too.
 *
 * Nobody can tell whether `x` in `git -C x push` is a value or a subcommand, so every reading is tried.
 * One that fits a rule and no exception is enough: doubt never lets a command through.
 */
export function matchRules(
  args: readonly string[],
  rules: readonly Rule[],
  exceptions: readonly Rule[] = [],
): Rule | undefined {
  const given = flagsIn(args);
  const candidates = [
    ...rules.filter((rule) => rule.flags.every((flag) => mayHaveFlag(given, flag, args))),
    ...exceptions.filter((rule) => rule.flags.every((flag) => surelyHasFlag(given, flag, args))),
  ];
  const deepest = Math.max(0, ...candidates.map((rule) => rule.words.length));

  let readings: ArgumentReading[] = [{ depth: 0, rules: candidates }];
  let flagsEnded = false;
  let mayBeValue = false;
  for (const word of args) {
    if (!flagsEnded && isFlag(word)) {
      flagsEnded = word === "--";
      mayBeValue = !flagsEnded && !word.includes("=");
      continue;
    }

    const next = readings.map((reading) => reading.depth >= deepest ? reading : advance(reading, word, exceptions));
    const distinct = new Map<string, ArgumentReading>();
    for (const reading of mayBeValue ? [...next, ...readings] : next) {
      const key = [reading.depth, ...reading.rules.map((rule) => candidates.indexOf(rule))].join();
      if (reading.rules.length > 0) distinct.set(key, reading);
    }
    readings = [...distinct.values()];
    mayBeValue = false;
  }

  for (const reading of readings) {
    const matched = reading.rules.filter((rule) => rule.words.length <= reading.depth);
    if (matched.length > 0 && !matched.some((rule) => exceptions.includes(rule))) return matched[0];
  }
  return undefined;
}
