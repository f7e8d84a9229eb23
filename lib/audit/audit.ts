import { quote, shellLine } from "../base/text.ts";
import type { SafetyConfig } from "../config/types.ts";
import type { SupervisedResult } from "../pool/supervised.ts";
import { innermostCommand } from "../safety/indirection.ts";
import { Policy } from "../safety/policy.ts";
import { matchRules, parseException, programName, type Rule } from "../safety/rules.ts";
import { type HelpPage, parseHelpPage } from "./help_page.ts";

/** Stands for the path of subcommands in `safety.audit_help`. */
const SUBCOMMAND = "{{subcommand}}";
const DEEPEST = 8;
const MOST_PAGES = 5000;

/** What an audit found. */
export interface Audit {
  pages: number;
  /** Subcommands whose help has one of the phrases, and that nothing covers. */
  uncovered: { command: string; phrase: string; line: string }[];
  unreadable: { command: string; reason: string }[];
}

/** The arguments that show a subcommand's help. Without the placeholder, the subcommand goes last. */
function helpArgs(template: readonly string[], path: readonly string[]): string[] {
  return template.includes(SUBCOMMAND)
    ? template.flatMap((word) => word === SUBCOMMAND ? path : word)
    : [...template, ...path];
}

function readPage({ code, signal, stdout, stderr, problems }: SupervisedResult): HelpPage | string {
  if (problems.length > 0) return problems[0].summary;
  if (code !== 0) return `${signal ? `killed by ${signal}` : `exit code ${code}`}: ${quote((stderr || stdout).trim())}`;
  return parseHelpPage(stdout) ?? parseHelpPage(stderr) ??
    `its output has no "Usage:" line: ${quote((stdout || stderr).trim())}`;
}

function findPhrase(text: string, phrases: readonly string[]): { phrase: string; line: string } | undefined {
  // A phrase may be wrapped over two lines.
  const flat = text.replace(/\s+/g, " ");
  for (const phrase of phrases) {
    const index = flat.toLowerCase().indexOf(phrase.toLowerCase());
    if (index >= 0) return { phrase, line: flat.slice(Math.max(0, index - 40), index + phrase.length + 40).trim() };
  }
  return undefined;
}

/** Walks a program's help pages. `run` runs one help command, and nothing else is ever run. */
export async function audit(
  program: readonly string[],
  safety: SafetyConfig,
  run: (argv: string[]) => Promise<SupervisedResult>,
): Promise<Audit> {
  // With an interpreter, the script is the program that rules name.
  const [file, ...lead] = innermostCommand(program);
  const name = programName(file);
  const rules = new Policy({ ...safety, installed: {}, missing: [] }).rulesFor(name);
  const ownRules = (texts: readonly string[]): Rule[] =>
    texts.map(parseException).filter((rule) => rule.program === name);
  const allowed = ownRules(safety.allow);
  // An exception, or a rule with a flag, shows that somebody has looked at that subcommand, but not at those below it.
  const seen = [...rules, ...allowed, ...ownRules(safety.reviewed)];
  const isCovered = (path: readonly string[]): boolean => {
    const args = [...lead, ...path];
    const own = args.filter((word) => !word.startsWith("-")).join(" ");
    return matchRules(args, rules) !== undefined || seen.some(({ words }) => words.join(" ") === own);
  };

  const result: Audit = { pages: 0, uncovered: [], unreadable: [] };
  const visit = async (path: string[], summary: string, parentPages: readonly string[]): Promise<void> => {
    const command = [name, ...lead, ...path].join(" ");
    const args = helpArgs(safety.auditHelp, path);
    // `tool start --help` is as prohibited as `tool start`, and a page that a rule covers need not be read.
    if (path.length > 0 && isCovered(path) && matchRules([...lead, ...args], rules, allowed)) return;

    const argv = [...program, ...args];
    const unreadable = (reason: string): void => void result.unreadable.push({ command: shellLine(argv), reason });
    if (path.length > DEEPEST || result.pages >= MOST_PAGES) return unreadable("the help pages never end");

    const page = readPage(await run(argv));
    if (typeof page === "string") return unreadable(page);
    // An unknown topic often gets the parent's page, which says nothing about this subcommand.
    const identity = JSON.stringify(page);
    if (parentPages.includes(identity)) return unreadable("it shows the page of a parent command again");

    result.pages++;
    const found = path.length > 0 ? findPhrase(`${page.ownText}\n${summary}`, safety.auditPhrases) : undefined;
    if (found && !isCovered(path)) result.uncovered.push({ command, ...found });

    const subcommands = page.subcommands.filter((listed) => listed.name !== "help");
    if (path.length === 0 && subcommands.length === 0) unreadable("it lists no subcommands");
    for (const listed of subcommands) {
      await visit([...path, listed.name], listed.summary, [...parentPages, identity]);
    }
  };

  await visit([], "", []);
  return result;
}
