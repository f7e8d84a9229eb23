// A tool often names itself, as in `gojq: error`. That is no difference between two tools.
import { basename, extname, isAbsolute } from "node:path";
import { isWithin } from "../base/files.ts";
import { escapeRegExp } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import { hostPath } from "../isolation/environment.ts";
import { findProgram } from "../process/find_program.ts";

const MASK = "<target>";

/** What a target may call itself. */
export interface OwnNames {
  /** The paths and file names of its program and scripts, which count wherever they stand as a word. */
  words: string[];
  /** Names that may be ordinary output, such as `new`. They count only in `new: ...` and `usage: new`. */
  labels: string[];
}

/** The names of a configured target, as they stand in masked output. */
export function ownNamesOf(name: string, { repoRoot, config }: Pick<Project, "repoRoot" | "config">): OwnNames {
  const [program, ...args] = config.targets[name].cmd;
  const found = findProgram(program, config.env.set.PATH ?? hostPath(), repoRoot);
  const scripts = args.filter((word) => isAbsolute(word) && isWithin(word, repoRoot));
  const paths = [found ?? program, ...scripts];

  const masked = paths.map((path) => isWithin(path, repoRoot) ? path.replace(repoRoot, "<repo>") : path);
  const fileNames = paths.map((path) => basename(path));
  return {
    words: [...masked, ...fileNames.filter(({ length }) => length > 1)],
    labels: [name, ...fileNames, ...fileNames.map((file) => basename(file, extname(file)))],
  };
}

function anyOf(names: readonly string[]): string {
  const longestFirst = names.toSorted((left, right) => right.length - left.length);
  return `(?:${longestFirst.map(escapeRegExp).join("|") || "(?!)"})`;
}

function patternFor({ words, labels }: OwnNames): RegExp {
  const end = String.raw`(?![\w-]|\.\w)`;
  const forms = [
    String.raw`(?<![\w./-])${anyOf(words)}${end}`,
    `^${anyOf(labels)}(?=: )`,
    `(?<=[Uu]sage: )${anyOf(labels)}${end}`,
  ];
  return new RegExp(`(${forms.join("|")})`, "gm");
}

/** Masks two texts, each from one of two targets. */
export type NameMasker = (left: string, right: string) => [string, string];

/**
 * Masks the places at which each target has its own name. A name that both print at the same place is left alone, since
 * it is then data: a file may well be called `jq`.
 */
export function nameMasker(leftNames: OwnNames, rightNames: OwnNames): NameMasker {
  const [ownLeft, ownRight] = [leftNames, rightNames].map(({ words, labels }) => new Set([...words, ...labels]));
  const anyName = patternFor({
    words: [...leftNames.words, ...rightNames.words],
    labels: [...leftNames.labels, ...rightNames.labels],
  });

  return (left, right) => {
    // The odd pieces are the names.
    const [ours, theirs] = [left.split(anyName), right.split(anyName)];
    const areAligned = ours.length === theirs.length;
    const mask = (pieces: string[], own: Set<string>, others: string[]): string =>
      pieces.map((piece, index) => {
        const isShared = areAligned && piece === others[index];
        return index % 2 === 1 && own.has(piece) && !isShared ? MASK : piece;
      }).join("");
    return [mask(ours, ownLeft, theirs), mask(theirs, ownRight, ours)];
  };
}
