import { dirname, join } from "node:path";
import { reasonOf, Refusal, UsageError } from "../base/errors.ts";
import { displayPath, entryAt } from "../base/files.ts";
import { shellLine } from "../base/text.ts";
import { defaultConfigIn } from "../config/repo_root.ts";
import { stdout } from "../report/output.ts";
import { parseCommandLine } from "./arguments.ts";
import { copySchemas, schemaLine } from "./editor_schemas.ts";
import type { CommandContext } from "./main.ts";

const COMMAND = {
  name: "init",
  usage: "badguys init",
  about: "Starts a suite in badguys/ under this folder: a config, a guard test and an example. It overwrites nothing.",
  flags: {},
} as const;

const FILES: Readonly<Record<string, string>> = {
  "badguys/config.toml": `# Paths are relative to the folder that holds badguys/. Commented lines show examples.

[suite]
# Each test starts in an empty folder of its own, so tests can run side by side.
workdir = "scratch"
# A command that fails as expected must also print a message, and no stack trace.
actionable = true
# File permissions stop the tests' commands even when they run as root.
unprivileged = true
# The tool under test: "{{runner}}" in a TOML test's argv, ctx.runnerCmd in TypeScript.
# runner_cmd = ["./bin/my-tool"]
# timeout_seconds = 120

[fence]
# A test may change only its own files, and reach only its own servers and processes. To allow more:
# write = ["build", "~/.cache/my-tool"]
# connect = ["localhost:5432", "*:443"]

[safety]
# What no test may start, at any depth. Coding agents are prohibited already.
# prohibit = ["terraform apply", "git push --force"]

[env]
# Tests see none of your variables but these.
# pass = ["DATABASE_URL"]
`,
  "badguys/tests/test_000_guard.toml": `# The guard test runs first and alone. If it fails, nothing else runs.
# Make it show that your tool starts at all, as in argv = ["{{runner}}", "--version"].
is_guard = true

[[steps]]
argv = ["sh", "-c", "echo ready"]
stdout = "ready"
`,
  "badguys/tests/test_missing_file.toml":
    `# One file is one test. This one checks that a failure has the right exit code and names its cause.
[[steps]]
argv = ["cat", "missing.txt"]
expect_rc = 1
stderr.contains = ["missing.txt", "No such file"]
`,
};

function create(path: string, text: string): boolean {
  try {
    if (entryAt(path)) return false;
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, { createNew: true });
    return true;
  } catch (error) {
    throw new Refusal(
      `cannot create ${path}: ${reasonOf(error)}`,
      "run it in a writable folder with no file named badguys",
    );
  }
}

/** `badguys init`. */
export function main({ args, cwd, command }: CommandContext): number {
  const { operands } = parseCommandLine(COMMAND, args);
  if (operands.length > 0) {
    throw new UsageError(`init takes no arguments, got "${operands[0]}"`, "change to the folder first");
  }
  // A new config would hide suites/config.toml, and a second guard test would break an existing suite.
  const existing = defaultConfigIn(cwd);
  if (existing) {
    stdout.line(`${displayPath(existing, cwd)} exists already, so nothing was written.`);
    return 0;
  }
  for (const [path, text] of Object.entries(FILES)) {
    const file = join(cwd, path);
    const pointer = schemaLine(path.endsWith("/config.toml") ? "config" : "test", file, cwd);
    stdout.line(`${create(file, pointer + text) ? "created" : "kept"} ${path}`);
  }
  copySchemas(cwd);
  stdout.line(`Run the suite with: ${shellLine(command)}`);
  return 0;
}
