import { basename } from "node:path";
import { clip, count, printable } from "../../base/text.ts";
import type { BugInfo } from "../model/types.ts";

const MOST_LISTED = 20;

function oneLine(text: string, length = 300): string {
  return printable(clip(text.replace(/\s+/g, " ").trim(), length));
}

function subjectFor({ errorMessage, filePath, testFile, testName }: BugInfo): string {
  const where = oneLine(filePath === testFile ? testName : basename(filePath), 40);
  return `Fix: ${oneLine(errorMessage, 63 - where.length)} in ${where}`;
}

function nameOf({ testName, testFile }: BugInfo): string {
  return `${oneLine(testName)}${testFile && ` (${oneLine(testFile)})`}`;
}

/** Every line starts with a label, so that nothing from a test can pass for a comment or a trailer of its own. */
function paragraphFor(bug: BugInfo): string {
  const { errorMessage, filePath, lineNumber } = bug;

  return [
    `Test: ${nameOf(bug)}`,
    `Error: ${oneLine(errorMessage)}`,
    ...filePath ? [`At: ${oneLine(filePath)}${lineNumber ? `:${lineNumber}` : ""}`] : [],
  ].join("\n");
}

/** The program with its script or subcommand. Other arguments stay out of the history: one may be a key. */
function fixerName(command: readonly string[]): string {
  const operand = command.slice(1).find((word) => !word.startsWith("-") && word !== "run") ?? "";
  const isScript = /^[\w./-]+\.(?:[cm]?[jt]s|py|sh|rb|pl)$/.test(operand);
  const second = isScript || (operand === command[1] && /^[a-z]{1,12}$/.test(operand)) ? operand : "";
  return oneLine(`${basename(command[0])} ${basename(second)}`);
}

/** The message for a commit that fixes `bugs`. Those that it `cured` along the way stay out of the subject. */
export function commitMessage(
  bugs: readonly BugInfo[],
  fixerCmd?: readonly string[],
  cured: readonly BugInfo[] = [],
): string {
  const also = cured.slice(0, MOST_LISTED).map((bug) => `Also fixes: ${nameOf(bug)}`);
  if (cured.length > MOST_LISTED) also.push(`Also fixes: ${count(cured.length - MOST_LISTED, "more test")}`);

  return [
    bugs.length === 1 ? subjectFor(bugs[0]) : `Fix: ${count(bugs.length + cured.length, "failing test")}`,
    ...bugs.map(paragraphFor),
    ...also.length > 0 ? [also.join("\n")] : [],
    ...fixerCmd ? [`Fixer: ${fixerName(fixerCmd)}`] : [],
  ].join("\n\n");
}
