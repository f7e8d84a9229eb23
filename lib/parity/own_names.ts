// A tool often names itself, as in `gojq: error`. That is no difference between two tools.
import { basename, extname, isAbsolute } from "node:path";
import { isWithin } from "../base/files.ts";
import { escapeRegExp } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import { hostPath } from "../isolation/environment.ts";
import { findProgram } from "../process/find_program.ts";

const MASK = "<target>";

/** What a target may call itself. */
interface OwnNames {
  /** The paths of its program and scripts, which count wherever they stand. */
  paths: string[];
  /** Its bare names. They may be ordinary output, such as `new`, so they count only where a tool speaks of itself. */
  names: string[];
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
    // A program that was not found has a bare name for a path.
    paths: masked.filter((path) => path.includes("/")),
    names: [name, ...fileNames, ...fileNames.map((file) => basename(file, extname(file)))],
  };
}

function anyOf(names: readonly string[]): string {
  const longestFirst = names.toSorted((left, right) => right.length - left.length);
  return `(?:${longestFirst.map(escapeRegExp).join("|") || "(?!)"})`;
}

const START = String.raw`(?<![\w./-])`;
const END = String.raw`(?![\w-]|\.\w)`;
const USAGE = String.raw`\b(?:[Uu]sage|USAGE):\s{1,20}`;

/** Masks two texts, each from one of two targets. `areMessages` says that they are where errors go. */
export type NameMasker = (left: string, right: string, areMessages?: boolean) => [string, string];

/**
 * Masks the places at which each target has its own name. A name that both print at the same place is left alone, since
 * it is then data: a file may well be called `jq`.
 */
export function nameMasker(leftNames: OwnNames, rightNames: OwnNames): NameMasker {
  const [ownLeft, ownRight] = [leftNames, rightNames].map(({ paths, names }) => new Set([...paths, ...names]));
  const path = START + anyOf([...leftNames.paths, ...rightNames.paths]) + END;
  const name = START + anyOf([...leftNames.names, ...rightNames.names]) + END;

  const patternOf = (...forms: string[]): RegExp => new RegExp(`(${forms.join("|")})`, "gm");
  const helpHint = `${name}(?= (?:--help|-h)${END})`;
  const inData = patternOf(path, helpHint);
  const inMessages = patternOf(path, helpHint, `^${name}(?=: )`);
  const inHelp = patternOf(path, name);
  const usageLine = new RegExp(`${USAGE}(?:${path}|${name})`);

  return (left, right, areMessages = false) => {
    const areHelp = usageLine.test(left) && usageLine.test(right);
    const ordinary = areMessages ? inMessages : inData;
    const anyName = areHelp ? inHelp : ordinary;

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
