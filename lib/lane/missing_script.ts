import { resolve } from "node:path";
import { attempt, entryAt } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { shellLine } from "../base/text.ts";
import { innerCommand } from "../safety/indirection.ts";
import { programName } from "../safety/rules.ts";

/** Has an extension or a folder, and is no URL. So `deno task` and `bun test` name no script. */
const NAMES_A_FILE = /^[^:]*(?:\/[^:]*|\.\w+)$/;

/**
 * Fails if a command runs the tool under test through an interpreter, and the script is not there. The interpreter's
 * own complaint and exit code would pass for the tool's. `tools` has each such command under its config key.
 */
export function checkToolExists(
  argv: readonly string[],
  cwd: string,
  tools: Readonly<Record<string, readonly string[]>>,
): void {
  for (const [key, tool] of Object.entries(tools)) {
    if (!tool.every((word, index) => argv[index] === word)) continue;
    const inner = innerCommand(programName(tool[0]), tool.slice(1));
    if (inner?.kind !== "script" || !NAMES_A_FILE.test(inner.argv[0])) continue;
    // Node also finds `cli.js` for `cli`.
    if (["", ".js"].some((ending) => attempt(() => entryAt(resolve(cwd, inner.argv[0] + ending))))) continue;

    throw new TestFailure({
      kind: "spawn_error",
      summary: `the tool under test is not there: ${inner.argv[0]} not found`,
      command: shellLine(argv),
      fix: `set ${key} in the config to your tool's command, or build the tool first`,
    });
  }
}
