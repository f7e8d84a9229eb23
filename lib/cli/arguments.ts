import { parseArgs } from "node:util";
import { UsageError } from "../base/errors.ts";
import { nearest } from "../base/suggest.ts";
import { VERSION } from "../version.ts";

/** One flag: how it is parsed, and its line in the help. */
export interface Flag {
  help: string;
  short?: string;
  /** The name of its value in the help. A flag without one is a switch. */
  value?: string;
  repeatable?: boolean;
  /** Whether completion offers the names of tests for its value. */
  namesTests?: boolean;
}

/** A subcommand's flags and help. */
export interface CommandLine<Flags extends Record<string, Flag>> {
  name: string;
  usage: string;
  about: string;
  flags: Flags;
}

type ValueOf<F extends Flag> = F extends { repeatable: true } ? string[]
  : F extends { value: string } ? string | undefined
  : boolean;

/** What was typed. */
export interface Parsed<Flags extends Record<string, Flag>> {
  flags: { [Name in keyof Flags]: ValueOf<Flags[Name]> };
  operands: string[];
}

/** Thrown to print the help or the version, and exit with 0. */
export class InfoRequest extends Error {
  /** A request for help comes with the table that it was made from. */
  constructor(message: string, readonly command?: CommandLine<Record<string, Flag>>) {
    super(message);
  }
}

const COMMON: Record<string, Flag> = {
  help: { short: "h", help: "Show this help" },
  version: { help: "Show the version" },
};

function helpText({ usage, about, flags }: CommandLine<Record<string, Flag>>): string {
  const rows = Object.entries({ ...flags, ...COMMON }).map(([name, { short, value, help }]) => {
    return [`${short ? `-${short}, ` : "    "}--${name}${value ? ` ${value}` : ""}`, help];
  });
  const width = Math.max(...rows.map(([left]) => left.length));
  const options = rows.map(([left, help]) => `  ${left.padEnd(width)}  ${help}`).join("\n");
  return `Usage: ${usage}\n\n${about}\n\nOptions:\n${options}`;
}

/** A flag as `parseArgs` wants it described. */
function optionFor({ short, value }: Flag): { type: "string" | "boolean"; short?: string } {
  const type = value ? "string" : "boolean";
  return short ? { type, short } : { type };
}

function defaultOf(flag: Flag): string[] | false | undefined {
  if (flag.repeatable) return [];
  return flag.value ? undefined : false;
}

/** Parses a subcommand's arguments. Whatever is wrong with them is a UsageError. */
export function parseCommandLine<const Flags extends Record<string, Flag>>(
  command: CommandLine<Flags>,
  args: readonly string[],
): Parsed<Flags> {
  const known: Record<string, Flag> = { ...command.flags, ...COMMON };
  const options = Object.fromEntries(Object.entries(known).map(([name, flag]) => [name, optionFor(flag)]));
  const { tokens } = parseArgs({ args: [...args], options, strict: false, allowPositionals: true, tokens: true });

  const flags: Record<string, string[] | string | boolean | undefined> = {};
  for (const [name, flag] of Object.entries(known)) flags[name] = defaultOf(flag);

  const seeHelp = `see badguys ${command.name} --help`;
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    if (name === "help") throw new InfoRequest(helpText(command), { ...command, flags: known });
    if (name === "version") throw new InfoRequest(`badguys ${VERSION}`);
    if (!Object.hasOwn(known, name)) {
      const isInCommand = command.usage.includes("-- ") &&
        tokens.some(({ kind, index }) => kind === "positional" && index < token.index);
      if (isInCommand) {
        throw new UsageError(`unknown option ${rawName}`, "if it is the command's, put -- before the command");
      }

      const near = rawName.startsWith("--") ? nearest(name, Object.keys(known)) : undefined;
      throw new UsageError(`unknown option ${rawName}`, near ? `did you mean --${near}?` : seeHelp);
    }

    const flag = known[name];
    if (!flag.value && value !== undefined) throw new UsageError(`${rawName} takes no value`, seeHelp);
    // An empty path, as an unset shell variable gives, would mean the current folder.
    const isAbsent = value === undefined || (value === "" && flag.value === "PATH");
    const isAnotherFlag = !inlineValue && /^-[-a-z]/i.test(value ?? "");
    if (flag.value && (isAbsent || isAnotherFlag)) {
      throw new UsageError(`${rawName} needs a value`, `write ${rawName} ${flag.value}`);
    }
    flags[name] = flag.repeatable ? [...flags[name] as string[], value!] : value ?? true;
  }

  const operands = tokens.flatMap((token) => token.kind === "positional" ? token.value : []);
  return { flags, operands } as Parsed<Flags>;
}
