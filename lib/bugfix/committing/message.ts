import { basename } from "node:path";
import { clip, count, printable } from "../../base/text.ts";
import type { BugInfo } from "../model/types.ts";

function oneLine(text: string, length = 300): string {
  return printable(clip(text.replace(/\s+/g, " ").trim(), length));
}

function subjectFor({ errorMessage, filePath, testFile, testName }: BugInfo): string {
  const where = oneLine(filePath === testFile ? testName : basename(filePath), 40);
  return `Fix: ${oneLine(errorMessage.split("\n")[0], 63 - where.length)} in ${where}`;
}

/** Every line starts with a label, so that nothing from a test can pass for a comment or a trailer of its own. */
function paragraphFor({ errorMessage, filePath, lineNumber, testFile, testName }: BugInfo): string {
  return [
    `Test: ${oneLine(testName)}${testFile && ` (${oneLine(testFile)})`}`,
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

/** The message for a commit that fixes these bugs. */
export function commitMessage(bugs: readonly BugInfo[], fixerCmd: readonly string[] | undefined): string {
  return [
    bugs.length === 1 ? subjectFor(bugs[0]) : `Fix: ${count(bugs.length, "failing test")}`,
    ...bugs.map(paragraphFor),
    ...fixerCmd ? [`Fixer: ${fixerName(fixerCmd)}`] : [],
  ].join("\n\n");
}
