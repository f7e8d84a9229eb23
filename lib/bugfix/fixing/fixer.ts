import { hostEnv } from "../../base/host_env.ts";
import type { Project } from "../../config/types.ts";
import { findProgram, isExecutable } from "../../process/find_program.ts";
import type { RepoContext } from "../context/context.ts";
import { BugFixError, ConfigurationError } from "../model/errors.ts";
import { snakeCased } from "../model/snake_case.ts";
import type { BugInfo, PreviousAttempt } from "../model/types.ts";
import { endingOf } from "../runners/command_result.ts";
import { promptFor } from "./prompt.ts";

const PROMPT = "{{prompt}}";

/** What the fixer is told. */
export interface FixerInput extends BugInfo {
  previousAttempts: readonly PreviousAttempt[];
}

/** The fixer's command. Throws unless there is one that can start. */
export function fixerCommand({ repoRoot, config }: Project): string[] {
  const command = config.continuousBugFix.fixerCmd;
  if (!command) {
    throw new ConfigurationError(
      "continuous_bug_fix.fixer_cmd is not set, and there is no default fixer",
      `put this in badguys/config.toml, and commit it:\n  [continuous_bug_fix]\n  fixer_cmd = ["my-agent", "${PROMPT}"]`,
    );
  }

  const unknown = command.join(" ").match(/\{\{(?!prompt\}\})\w+\}\}/)?.[0];
  if (unknown) {
    throw new ConfigurationError(
      `continuous_bug_fix.fixer_cmd: unknown placeholder ${unknown}`,
      `the only one is ${PROMPT}; the bug's fields come as JSON on stdin`,
    );
  }

  const program = findProgram(command[0], hostEnv().PATH ?? "", repoRoot);
  if (program && isExecutable(program)) return command;

  throw new ConfigurationError(
    `the fixer ${command[0]} was not found, or is not executable`,
    "install it, or correct continuous_bug_fix.fixer_cmd",
  );
}

/** Runs the fixer on a bug until nothing of it is left. Returns why its work does not count, if it does not. */
export async function runFixer(context: RepoContext, bug: FixerInput, logName: string): Promise<string | undefined> {
  const { project: { repoRoot, config }, unguarded, records, signal, say } = context;
  const { fixerCmd, fixerTimeoutSeconds, protect } = config.continuousBugFix;
  const prompt = promptFor(bug, protect);
  const result = await unguarded.run({
    argv: fixerCmd!.map((word) => word.split(PROMPT).join(prompt)),
    cwd: repoRoot,
    env: { ...hostEnv() },
    stdin: `${JSON.stringify(snakeCased(bug))}\n`,
    timeoutSeconds: fixerTimeoutSeconds,
    logPath: records.path(`${logName}.log`),
  });
  signal?.throwIfAborted();

  for (const { kind, summary } of result.problems) {
    if (kind === "spawn_error") throw new BugFixError(`the fixer cannot start: ${summary}`, "check fixer_cmd");
    if (kind === "timeout") return `the fixer timed out after ${fixerTimeoutSeconds}s`;
    if (kind !== "leak") return `the fixer was cut short: ${summary}`;

    say(`  the fixer had ${summary}`);
  }

  return result.code === 0 ? undefined : `the fixer ended with ${endingOf(result)}`;
}
