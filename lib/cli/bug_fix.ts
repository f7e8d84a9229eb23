import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { printable } from "../base/text.ts";
import { projectWith } from "../bugfix/context/settings.ts";
import { runLoop } from "../bugfix/loop/loop.ts";
import { describeExecution } from "../bugfix/loop/summary.ts";
import { snakeCased } from "../bugfix/model/snake_case.ts";
import type { Settings } from "../bugfix/model/types.ts";
import { safeJson } from "../report/json.ts";
import { stderr, stdout } from "../report/output.ts";
import { parseCommandLine } from "./arguments.ts";
import { oneOf, wholeNumber } from "./flag_values.ts";
import type { CommandContext } from "./main.ts";
import { CONFIG_FLAG } from "./run_flags.ts";

const COMMAND = {
  name: "continuous-bug-fix",
  usage: "badguys continuous-bug-fix [OPTIONS]",
  about: `Runs the tests, hands each failure to continuous_bug_fix.fixer_cmd, and runs them again. A fix is
committed only if its test passes, no other breaks, and no test was touched. Any other attempt is saved
under .badguys/bug-fix/ and rolled back. It needs a clean work tree, and never pushes.

The exit code is 0 if no failure is left but flaky ones and those in skip_patterns.
Also spelled bug-fix-continuous.`,
  flags: {
    "config": CONFIG_FLAG,
    "test-path": { value: "PATH", help: "Where to look for bugs; by default the badguys suite, else by the runner" },
    "max-iterations": { value: "N", help: "The most passes over the failures; by default 10" },
    "commit-strategy": { value: "STRATEGY", help: "one-per-bug (the default), or batch: one commit for each pass" },
    "no-commit": { help: "Leave verified fixes in the work tree" },
    "format": { value: "FORMAT", help: "text or json" },
  },
} as const;

/** `badguys continuous-bug-fix`. */
export async function main({ args, cwd, signal }: CommandContext): Promise<number> {
  const { flags, operands } = parseCommandLine(COMMAND, args);
  if (operands.length > 0) throw new UsageError(`unexpected argument "${operands[0]}"`, "name tests with --test-path");

  const format = oneOf("--format", flags.format, ["text", "json"]);
  const typedPath = flags["test-path"];
  if (typedPath === "") throw new UsageError("--test-path needs a value", "write --test-path PATH");

  const typed: Settings = {
    // As typed if that exists, and otherwise from the repo root.
    testPath: typedPath && entryAt(resolve(cwd, typedPath)) ? resolve(cwd, typedPath) : typedPath,
    maxIterations: wholeNumber("--max-iterations", flags["max-iterations"], 1),
    commitStrategy: oneOf("--commit-strategy", flags["commit-strategy"], ["one-per-bug", "batch"]),
    autoCommit: flags["no-commit"] ? false : undefined,
  };
  const say = (text: string): void => stderr.line(printable(text));
  const result = await runLoop(() => projectWith({ cwd, configPath: flags.config }, typed), { signal, say });
  if (format === "json") stdout.line(safeJson({ schema_version: 1, ...snakeCased(result) as object }));
  else if (result.iterations > 0) stdout.line(describeExecution(result));
  if (result.error) {
    const cause = [result.errorType, result.error].filter(Boolean).join(": ");
    stderr.line(`${stderr.paint("red", "FAIL:")} ${printable(cause)}`);
  }

  return result.success ? 0 : 1;
}
