import { basename } from "node:path";
import { quote, shellLine } from "../base/text.ts";
import type { SafetyConfig } from "../config/types.ts";
import type { SupervisedResult } from "../lane/supervised.ts";
import { type HelpPage, parseHelpPage } from "./help_page.ts";
import { Policy } from "./policy.ts";
import { matchRules, parseRule, programName } from "./rules.ts";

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
  const policy = new Policy({ ...safety, installed: {}, missing: [] });
  // With an interpreter, the script is the program that rules name.
  const name = programName(program.findLast((word) => !word.startsWith("-"))!);
  const ownRules = (texts: string[]): ReturnType<typeof parseRule>[] =>
    texts.map(parseRule).filter((rule) => rule.program === name);
  const reviewed = ownRules(safety.reviewed);
  // A rule with a flag counts: somebody has looked, and found what starts the agent.
  const rules = [...policy.rulesFor(name), ...ownRules(safety.allow)].map((rule) => ({ ...rule, flags: [] }));
  const isCovered = (path: readonly string[]): boolean =>
    matchRules(path, rules) !== undefined || reviewed.some(({ words }) => words.join(" ") === path.join(" "));

  const result: Audit = { pages: 0, uncovered: [], unreadable: [] };
  const visit = async (path: string[], summary: string, above: readonly string[]): Promise<void> => {
    const command = [basename(name), ...path].join(" ");
    const argv = [...program, ...helpArgs(safety.auditHelp, path)];
    const unreadable = (reason: string): void => void result.unreadable.push({ command: shellLine(argv), reason });
    if (path.length > DEEPEST || result.pages >= MOST_PAGES) return unreadable("the help pages never end");
    const page = readPage(await run(argv));
    if (typeof page === "string") return unreadable(page);
    // An unknown topic often gets the parent's page, which says nothing about this subcommand.
    const identity = JSON.stringify(page);
    if (above.includes(identity)) return unreadable("it shows the page of a parent command again");
    result.pages++;
    const found = path.length > 0 ? findPhrase(`${page.ownText}\n${summary}`, safety.auditPhrases) : undefined;
    if (found && !isCovered(path)) result.uncovered.push({ command, ...found });
    const subcommands = page.subcommands.filter((listed) => listed.name !== "help");
    if (path.length === 0 && subcommands.length === 0) unreadable("it lists no subcommands");
    for (const listed of subcommands) await visit([...path, listed.name], listed.summary, [...above, identity]);
  };
  await visit([], "", []);
  return result;
}
