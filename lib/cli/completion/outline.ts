// What there is to complete. It is read from the tables of the help, so a new flag or subcommand needs nothing here.
import { type CommandLine, type Flag, InfoRequest } from "../arguments.ts";
import type { CommandContext } from "../main.ts";
import { type Subcommand, SUBCOMMANDS } from "../subcommands.ts";

/** What may be offered for a value: these words, the suite's test names, paths, or nothing. */
export type Offer = readonly string[] | "tests" | "files" | "folders" | "nothing";

/** A flag, as completion sees it. */
export interface FlagOutline extends Flag {
  name: string;
  /** Absent for a switch. */
  offer?: Offer;
}

/** A subcommand, as completion sees it. */
export interface CommandOutline {
  name: string;
  summary?: string;
  flags: FlagOutline[];
  operands: Offer;
}

/** A list of choices in a flag's help, such as `text, json or tap`. */
const CHOICES = /(?:^|: )((?:[a-z-]+, )*[a-z-]+ or [a-z-]+)(?:$|;|, by| \()/;

function offerFor({ value, help, namesTests }: Flag): Offer | undefined {
  if (value === undefined) return undefined;
  if (namesTests) return "tests";
  if (value === "PATH" || value === "FILE") return "files";
  if (value === "DIR") return "folders";
  return help.replaceAll(" (the default)", "").match(CHOICES)?.[1].split(/, | or /) ?? "nothing";
}

/** A subcommand that is asked for help hands over its table, and does nothing else. */
async function tableOf({ load }: Subcommand, context: CommandContext): Promise<CommandLine<Record<string, Flag>>> {
  try {
    await (await load()).main({ ...context, args: ["--help"] });
  } catch (error) {
    if (error instanceof InfoRequest && error.command) return error.command;
    throw error;
  }
  throw new Error("a subcommand has no help");
}

/** Every subcommand, with its flags. */
export function describeCommands(context: CommandContext): Promise<CommandOutline[]> {
  return Promise.all(
    Object.entries(SUBCOMMANDS).map(async ([name, subcommand]): Promise<CommandOutline> => {
      const { usage, flags } = await tableOf(subcommand, context);
      return {
        name,
        summary: subcommand.summary,
        flags: Object.entries(flags).map(([name, flag]) => ({ ...flag, name, offer: offerFor(flag) })),
        operands: usage.match(/ (\w+(?:\|\w+)+)$/)?.[1].split("|") ?? "files",
      };
    }),
  );
}

/** `--jobs` and `-j`. */
export function spellingsOf({ name, short }: FlagOutline): string[] {
  return [`--${name}`, ...short ? [`-${short}`] : []];
}
