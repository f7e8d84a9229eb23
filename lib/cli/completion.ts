import { UsageError } from "../base/errors.ts";
import { stdout } from "../report/output.ts";
import { parseCommandLine } from "./arguments.ts";
import { bashScript } from "./completion/bash.ts";
import { fishScript } from "./completion/fish.ts";
import { describeCommands } from "./completion/outline.ts";
import { zshScript } from "./completion/zsh.ts";
import { oneOf } from "./flag_values.ts";
import type { CommandContext } from "./main.ts";

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

const COMMAND = {
  name: "completion",
  usage: "badguys completion bash|zsh|fish",
  about: `Prints a script that completes subcommands, flags and test names. Load it from the shell's start-up file:

  bash  eval "$(badguys completion bash)"
  zsh   eval "$(badguys completion zsh)"
  fish  badguys completion fish | source`,
  flags: {},
} as const;

/** `badguys completion`. */
export async function main(context: CommandContext): Promise<number> {
  const { operands } = parseCommandLine(COMMAND, context.args);
  if (operands.length !== 1) throw new UsageError("completion needs one shell", `write ${COMMAND.usage}`);

  const shell = oneOf("completion", operands[0], ["bash", "zsh", "fish"])!;
  stdout.line(SCRIPTS[shell](await describeCommands(context)));
  return 0;
}
