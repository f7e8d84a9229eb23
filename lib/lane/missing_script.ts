import { basename, resolve } from "node:path";
import { attempt, entryAt } from "../base/files.ts";
import { type Problem, TestFailure } from "../base/problem.ts";
import { shellLine } from "../base/text.ts";
import { hasWords } from "../model/shell_script.ts";
import type { Command } from "../process/command.ts";
import { innerCommand } from "../safety/indirection.ts";
import { programName } from "../safety/rules.ts";

/** Has an extension or a folder, and is no URL. So `deno task` and `bun test` name no script. */
const NAMES_A_FILE = /^[^:]*(?:\/[^:]*|\.\w+)$/;
const COMPLAINT = /can't open|cannot (?:open|find)|could not open|no such file|not found/i;

/** The commands that run the tool under test, each under its config key. */
type Tools = Readonly<Record<string, readonly string[]>>;

/** The script that a command runs through an interpreter, if it is not there. */
function missingScript(tool: readonly string[], cwd: string): string | undefined {
  const inner = innerCommand(programName(tool[0]), tool.slice(1));
  if (inner?.kind !== "script" || !NAMES_A_FILE.test(inner.argv[0])) return undefined;

  const [script] = inner.argv;
  // Node also finds `cli.js` for `cli`.
  return ["", ".js"].some((ending) => attempt(() => entryAt(resolve(cwd, script + ending)))) ? undefined : script;
}

function absence(key: string, script: string, argv: readonly string[]): Problem {
  return {
    kind: "spawn_error",
    summary: `the tool under test is not there: ${script} not found`,
    command: shellLine(argv),
    fix: `set ${key} in the config to your tool's command, or build the tool first`,
  };
}

/**
 * Fails if a command runs the tool under test through an interpreter, and the script is not there. The interpreter's
 * own complaint and exit code would pass for the tool's.
 */
export function checkToolExists(argv: readonly string[], cwd: string, tools: Tools): void {
  for (const [key, tool] of Object.entries(tools)) {
    const script = tool.every((word, index) => argv[index] === word) && missingScript(tool, cwd);
    if (script) throw new TestFailure(absence(key, script, argv));
  }
}

/** Whether nothing in a shell step runs before the tool, and so could have built its script or changed the folder. */
function runsFirst(shell: string, tool: readonly string[]): boolean {
  // Placeholders are filled in by assignments at the start.
  const [start] = shell.match(/^(?:_\w+=(?:'[^']*'|[^';])*; |\s)*[^;&\n]*/)!;
  return hasWords(start, tool);
}

/** The tool's own messages begin with its name, and the interpreter's do not. */
function complainsOf(script: string, { stdout, stderr }: Command): boolean {
  const lines = `${stdout.tail()}\n${stderr.tail()}`.split("\n");
  return lines.some((line) => line.replace(/^\S*/, "").includes(basename(script)) && COMPLAINT.test(line));
}

/**
 * The same check for a `shell` step, which may itself build the tool. Call it as the step starts, and its result as the
 * step ends.
 */
export function watchToolInShell(shell: string, cwd: string, tools: Tools): (command: Command) => Problem[] {
  const suspects = Object.entries(tools).filter(([, tool]) => hasWords(shell, tool) && missingScript(tool, cwd));
  return (command) =>
    suspects.flatMap(([key, tool]) => {
      const script = missingScript(tool, cwd);
      if (!script || !(runsFirst(shell, tool) || complainsOf(script, command))) return [];
      return absence(key, script, command.argv);
    });
}
