import { stripEscapes } from "../base/text.ts";

/** A subcommand as its parent's help lists it. */
interface ListedCommand {
  name: string;
  summary: string;
}

/** What a help page says. */
export interface HelpPage {
  /** All but the list of subcommands, whose summaries belong to them. */
  ownText: string;
  subcommands: ListedCommand[];
}

const USAGE = /^\s*usage\b:?/i;
const NOT_COMMANDS =
  /^(?:(?:global|inherited|optional|positional|additional help|exit) )?(?:usage|flags|options|examples?|alias(?:es)?|arguments|topics|environment(?: variables)?|codes):?$/i;
const HEADING = /(?::|^[A-Z ]+|^(?:\w+ ){0,3}(?:[Ss]ubc|[Cc])ommands)$/;
/** An indent, a name (starred if it is a plugin's) and perhaps aliases, then a summary or nothing. */
const ROW = /^(?: {2,4}|\t)(\w[\w:.-]*?)[:*]?(?:, [\w-]+)*(?:\s+(\S.*))?$/;

/** Reads a help page in the style of cobra. Descriptions hold lookalike lists, so only what follows `Usage:` counts. */
export function parseHelpPage(text: string): HelpPage | undefined {
  const lines = stripEscapes(text).split(/\r?\n/).map((line) => line.trimEnd());
  const start = lines.findLastIndex((line) => USAGE.test(line) && !line.startsWith(" "));
  if (start < 0) return undefined;
  const own = lines.slice(0, start + 1);
  const subcommands: ListedCommand[] = [];
  let isCommandList = false;
  for (const line of lines.slice(start + 1)) {
    if (/^\S/.test(line)) isCommandList = HEADING.test(line) && !NOT_COMMANDS.test(line);
    const row = isCommandList ? line.match(ROW) : null;
    if (row) subcommands.push({ name: row[1], summary: row[2] ?? "" });
    else own.push(line);
  }
  return { ownText: own.join("\n"), subcommands };
}
