import { DEFAULT_PATH } from "../process/find_program.ts";
import { type Grammar, GRAMMARS, PYTHON, SHELL } from "./launchers.ts";
import { agentOwning, programOfPackage } from "./packages.ts";
import { programName } from "./rules.ts";

/** What an interpreter or a wrapper was asked to run. */
export interface InnerCommand {
  kind: Grammar["kind"];
  argv: readonly string[];
  /** The PATH for the lookup, when the wrapper changes it. */
  searchPath?: string;
  /** What it runs instead, if the word that was taken for the target is the value of an unknown flag. */
  otherwise?(): InnerCommand | undefined;
}

function grammarOf(name: string): Grammar | undefined {
  const family = name.startsWith("ld-linux") ? "ld-linux" : name.replace(/[\d.]+$/, "");
  return Object.hasOwn(GRAMMARS, family) ? GRAMMARS[family] : undefined;
}

/** Whether a program runs something else that its arguments name. */
export function runsOthers(name: string): boolean {
  return grammarOf(name) !== undefined;
}

/** The first command of a shell line, if it is all plain words. Later ones may never run, so they are no evidence. */
function firstCommand(script: string): InnerCommand | undefined {
  const words = script.match(/^\s*([\w@%+:,./][\w@%+=:,./ \t-]*)(?:$|[;&|\n])/)?.[1].trim().split(/\s+/);
  return words && !words[0].includes("=") ? { kind: "command", argv: words } : undefined;
}

/** A command without the interpreters and wrappers in front of it. */
export function innermostCommand(argv: readonly string[]): readonly string[] {
  const inner = innerCommand(programName(argv[0]), argv.slice(1));
  return inner ? innermostCommand(inner.argv) : argv;
}

/** Reads from a program's arguments what it will run. */
export function innerCommand(name: string, args: readonly string[]): InnerCommand | undefined {
  const grammar = grammarOf(name);
  if (!grammar) return undefined;
  const flagsWithValue = grammar.flagsWithValue?.split(" ") ?? [];
  let verbs = grammar.verbs?.split(" ") ?? [];
  let operands = grammar.operands ?? 0;
  let searchPath: string | undefined;
  let isShellLine = false;
  let isFetched = grammar.kind === "package";
  let unknownFlagAt = -2;

  for (let index = 0; index < args.length; index++) {
    const word = args[index];
    const rest = args.slice(index + 1);
    if (grammar.runsNothing?.test(word)) return undefined;

    const module = grammar === PYTHON ? word.match(/^-[bBdEiIOPqsSuvx]*m(.*)$/)?.[1] : undefined;
    const [moduleName, ...moduleArgs] = module ? [module, ...rest] : rest;
    if (module !== undefined && moduleName) {
      return { kind: "package", argv: [moduleName.split(".")[0], ...moduleArgs] };
    }

    const [flag, attached] = word.split(/=(.*)/s);
    if (grammar.flagsWithLine?.split(" ").includes(flag)) {
      const line = firstCommand(attached ?? rest[0] ?? "");
      if (!line || grammar.kind !== "package") return line;
      return { kind: "package", argv: [programOfPackage(line.argv[0]), ...line.argv.slice(1)] };
    }

    const mayBeValue = unknownFlagAt === index - 1;
    if (word.startsWith("-") || (grammar === SHELL && word.startsWith("+"))) {
      if (flagsWithValue.includes(word) || (grammar === SHELL && /^[-+][a-z]+o$/.test(word))) index++;
      else if (attached === undefined && grammar.switches?.test(word) === false) unknownFlagAt = index;
      if (grammar === SHELL && /^-[a-z]*c/.test(word)) isShellLine = true;
      if (name === "env" && ["-", "-i", "--ignore-environment"].includes(word)) searchPath = DEFAULT_PATH;
    } else if (isShellLine) {
      return firstCommand(word);
    } else if (grammar.kind !== "script" && /^\w+=/.test(word)) {
      if (word.startsWith("PATH=")) searchPath = word.slice("PATH=".length);
    } else if (verbs.includes(word)) {
      verbs = [];
      isFetched ||= word === "x";
    } else if (grammar.needsVerb && verbs.length > 0) {
      if (!mayBeValue && !grammar.groups?.split(" ").includes(word)) return undefined;
    } else if (operands > 0) {
      operands--;
    } else if (isFetched || word.startsWith("npm:")) {
      const otherwise = mayBeValue ? () => innerCommand(name, args.toSpliced(index - 1, 2)) : undefined;
      return { kind: "package", argv: [agentOwning(word) ?? programOfPackage(word), ...rest], otherwise };
    } else {
      return { kind: grammar.kind, argv: [word, ...rest], searchPath };
    }
  }
  return undefined;
}
