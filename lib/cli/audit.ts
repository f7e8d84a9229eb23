import { resolve } from "node:path";
import { type Audit, audit } from "../audit/audit.ts";
import { UsageError } from "../base/errors.ts";
import { isFile } from "../base/files.ts";
import { count, printable } from "../base/text.ts";
import { loadProject } from "../config/load.ts";
import { refuseNesting } from "../pool/nesting.ts";
import { Supervisor } from "../pool/supervised.ts";
import { noticeReporter } from "../report/console.ts";
import { showLive, stdout } from "../report/output.ts";
import { parseCommandLine } from "./arguments.ts";
import type { CommandContext } from "./main.ts";
import { CONFIG_FLAG } from "./run_flags.ts";

const COMMAND = {
  name: "audit",
  usage: "badguys audit [--config PATH] -- PROGRAM",
  about: `Walks PROGRAM's help pages, and lists the subcommands whose help has one of safety.audit_phrases
and that neither a rule nor safety.reviewed covers. Run it on each upgrade of that program.

It runs only \`PROGRAM help SUBCOMMAND...\` (see safety.audit_help), in a scratch folder, under the guards.
The exit code is 1 if it lists any, or cannot read a page.`,
  flags: { config: CONFIG_FLAG },
} as const;

const MOST_SECONDS_A_PAGE = 10;

function describeAudit({ pages, uncovered, unreadable }: Audit): string {
  const lines = uncovered.map(({ command, phrase, line }) =>
    `UNCOVERED: ${command}\n  its help says "${phrase}": ${line}`
  );
  if (uncovered.length > 0) lines.push("fix: add each to safety.prohibit, or if it starts nothing to safety.reviewed");
  lines.push(
    ...unreadable.map(({ command, reason }) => `FAIL: cannot read the help page of \`${command}\`: ${reason}`),
  );
  if (unreadable.length > 0) {
    lines.push(`fix: check the program; for another style set safety.audit_help = ["{{subcommand}}", "--help"]`);
  }
  lines.push(`${count(pages, "help page")} read, ${uncovered.length} uncovered, ${unreadable.length} unreadable`);
  return printable(lines.join("\n"));
}

/** `badguys audit`. */
export async function main({ args, cwd, signal }: CommandContext): Promise<number> {
  const { flags, operands } = parseCommandLine(COMMAND, args);
  if (!operands[0]) throw new UsageError("audit needs a program", "write, say, badguys audit -- gt");
  refuseNesting();
  const project = loadProject({ cwd, configPath: flags.config, optional: true });
  const { safety, suite } = project.config;
  // The pages are read in scratch, where a relative path would mean nothing.
  const program = operands.map((word, index) => {
    return (index === 0 ? word.includes("/") : isFile(resolve(cwd, word))) ? resolve(cwd, word) : word;
  });
  await using supervisor = new Supervisor(project, true, signal);
  supervisor.onFenceWarning((message) => noticeReporter({ type: "notice", level: "warning", message }));
  const result = await audit(program, safety, (argv) => {
    signal.throwIfAborted();
    showLive(printable(argv.join(" ")));
    return supervisor.run({
      argv,
      isFenced: true,
      timeoutSeconds: Math.min(suite.timeoutSeconds, MOST_SECONDS_A_PAGE),
    });
  });
  showLive("");
  stdout.line(describeAudit(result));
  return result.uncovered.length + result.unreadable.length > 0 ? 1 : 0;
}
