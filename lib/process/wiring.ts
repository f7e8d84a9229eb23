// Deno can only give a command pipes of its own. For anything else, a shell makes the connections and then becomes the
// command, so that the process id and the way it ends are still the command's.
import { shellWord } from "../base/text.ts";
import type { Terminal } from "./io/terminal.ts";

/** Other connections for a command than a pipe for each stream. */
export interface Wiring {
  stdinFile?: string;
  /** Sends stderr into the pipe of stdout, which keeps the order of the two. */
  mergesOutput?: boolean;
  terminal?: Terminal;
}

/** What a shell adds to the environment of its own accord. */
const SHELL_VARIABLES = ["PWD", "OLDPWD", "SHLVL"];

function redirections({ stdinFile, mergesOutput, terminal }: Wiring, pipesStdin: boolean): string[] {
  // The first terminal that the leader of a session opens becomes its /dev/tty.
  const output = terminal ? [`1<>${shellWord(terminal.path)}`, "2>&1"] : mergesOutput ? ["2>&1"] : [];
  if (stdinFile !== undefined) return [`<${shellWord(stdinFile)}`, ...output];
  return terminal && !pipesStdin ? [...output, "0<&1"] : output;
}

/** The command line that starts `argv` with those connections. */
export function wiredArgv(
  argv: readonly string[],
  env: Record<string, string>,
  wiring: Wiring,
  pipesStdin: boolean,
): string[] {
  const added = SHELL_VARIABLES.filter((name) => !(name in env));
  const script = `unset _ ${added.join(" ")}; exec "$@" ${redirections(wiring, pipesStdin).join(" ")}`;

  // Some shells drop the variables whose names they could not use themselves.
  const odd = Object.entries(env).filter(([name]) => !/^[A-Za-z_]\w*$/.test(name));
  const restore = odd.length > 0 ? ["/usr/bin/env", "--", ...odd.map((entry) => entry.join("="))] : [];
  return ["/bin/sh", "-c", script, "sh", ...restore, ...argv];
}
