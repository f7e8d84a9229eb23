import { dirname, join, relative, resolve } from "node:path";
import { reasonOf, Refusal, UsageError } from "../base/errors.ts";
import { attempt, entryAt } from "../base/files.ts";
import { shellLine } from "../base/text.ts";
import { loadProject } from "../config/load.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { numberOf, suffer } from "../exec/front/job_control.ts";
import { ownershipAt } from "../exec/front/ownership.ts";
import { runGuarded } from "../exec/front/run.ts";
import type { ExecResult, Orders } from "../exec/protocol.ts";
import { describeFindings, execJson, execJunit, exitCodeOf } from "../exec/report.ts";
import { FENCE_KEYS } from "../fence/schema.ts";
import { FENCE_MODES, type FenceSettings, mergeFence, NO_FENCE } from "../fence/settings.ts";
import { validate } from "../input/validate.ts";
import { refuseNesting } from "../pool/nesting.ts";
import { DEFAULT_PATH, isExecutable } from "../process/find_program.ts";
import { cString, libc } from "../process/libc.ts";
import { stderr } from "../report/output.ts";
import { describeRefusal } from "../report/wording.ts";
import { surveyPolicy } from "../safety/policy.ts";
import { rulesSchema } from "../safety/schema.ts";
import { parseCommandLine, type Parsed } from "./arguments.ts";
import { oneOf } from "./flag_values.ts";
import type { CommandContext } from "./main.ts";
import { CONFIG_FLAG } from "./run_flags.ts";

/** The flags and help of `badguys exec`. */
export const COMMAND = {
  name: "exec",
  usage: "badguys exec [OPTIONS] -- COMMAND...",
  about: `Runs any command, usually a whole test suite, under the rules, the fence and the leak check.
It needs no config, and uses the [safety] and [fence] of one that is there.

The exit code is the command's own, or 1 if that was 0 and there is a problem.`,
  flags: {
    "prohibit": { value: "RULE", repeatable: true, help: `Block this command too, as in "git push" (repeatable)` },
    "allow": { value: "RULE", repeatable: true, help: "An exception to the rules (repeatable)" },
    "expect-daemon": {
      value: "RULE",
      repeatable: true,
      help: "End this process without calling it a leak (repeatable)",
    },
    "fence": { value: "MODE", help: "block (the default), report or off" },
    "write": { value: "PATH", repeatable: true, help: "Let it change this too, with all below it (repeatable)" },
    "connect": { value: "ADDRESS", repeatable: true, help: "Let it reach this, as in localhost:5432 (repeatable)" },
    "offline": { help: "Other machines are simply unreachable, which is no breach" },
    "timeout": { value: "SECONDS", help: "End the command after this long; by default never" },
    "report": { value: "PATH", help: "Write the problems as JSON" },
    "junit": { value: "PATH", help: "Write the problems as JUnit XML" },
    "config": CONFIG_FLAG,
  },
} as const;

type Flags = Parsed<typeof COMMAND.flags>["flags"];

/** A report that was asked for. */
interface ReportFile {
  flag: string;
  path: string;
  format(result: ExecResult): string;
}

const NOTHING_RAN = "the command was not started";

/** `--` is required. Without it, the second word of an unquoted rule would be run as the command. */
function readCommandLine(args: readonly string[]): { flags: Flags; argv: string[] } {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const argv = args.slice(end + 1);
  if (end === args.length && /^[^-]/.test(args[0] ?? "")) {
    throw new UsageError("exec needs -- before the command", `write badguys exec -- ${shellLine(args)}`);
  }

  const { flags, operands } = parseCommandLine(COMMAND, args.slice(0, end));
  if (operands.length > 0) {
    throw new UsageError(
      `"${operands[0]}" is neither an option nor after --; ${NOTHING_RAN}`,
      `put -- before the command, and quote a rule of several words, as in --prohibit "git push"`,
    );
  }
  if (!argv[0]) throw new UsageError("exec needs a command", "write, say, badguys exec -- go test ./...");
  return { flags, argv };
}

/** Checks the values of a flag as the config's are checked. */
function checked<T>(flag: string, values: readonly string[], check: (value: string, label: string) => T[]): T[] {
  return values.flatMap((value) => {
    try {
      return check(value, `--${flag} ${shellLine([value])}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new UsageError(error.message.replace(/: \[\d+\]:/, ":"), error.fix);
    }
  });
}

function timeoutFrom(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new UsageError(`--timeout: expected a number of seconds above 0, got "${text}"`, "write, say, --timeout 600");
}

/** Paths in flags start from the current folder, which is `here` as seen from where the config's paths start. */
function fenceFrom(flags: Flags, here: string): Partial<FenceSettings> {
  const entries = (flag: "write" | "connect"): string[] =>
    checked(flag, flags[flag], (entry, label) => validate(FENCE_KEYS[flag], [entry], { label }));
  const fromRoot = (path: string): string => /^[/~]/.test(path) ? path : `./${join(here, path)}`;
  const isSocketFile = (entry: string): boolean => entry.includes("/") && !entry.startsWith("@");

  return {
    mode: oneOf("--fence", flags.fence, FENCE_MODES),
    write: entries("write").map(fromRoot),
    connect: entries("connect").map((entry) => isSocketFile(entry) ? fromRoot(entry) : entry),
    offline: flags.offline || undefined,
  };
}

/** Most files that a survey tries are missing, and libc says so without the cost of an exception. */
function canRun(path: string): boolean {
  return libc.access(cString(path), 0) === 0 && isExecutable(path);
}

function ordersFor(argv: string[], flags: Flags, cwd: string): Omit<Orders, "frontPid" | "ignoredSignals"> {
  const rules = (flag: "prohibit" | "allow" | "expect-daemon"): string[] =>
    checked(flag, flags[flag], (rule, label) => validate(rulesSchema, [rule], { label }));

  const { config, repoRoot: root } = loadProject({ cwd, configPath: flags.config, optional: true });
  const safety = {
    ...config.safety,
    prohibit: [...config.safety.prohibit, ...rules("prohibit")],
    allow: [...config.safety.allow, ...rules("allow")],
    expectedDaemons: [...config.safety.expectedDaemons, ...rules("expect-daemon")],
  };

  const repo = gitTopLevel(cwd);
  const fence = mergeFence(config.fence ?? { ...NO_FENCE, mode: "block" }, fenceFrom(flags, relative(root, cwd)));

  return {
    argv,
    cwd,
    repo,
    ownership: ownershipAt({ cwd, root, repo }, fence),
    policy: surveyPolicy(safety, Deno.env.get("PATH") ?? DEFAULT_PATH, canRun),
    safety,
    killGraceSeconds: config.suite.killGraceSeconds,
    timeoutSeconds: timeoutFrom(flags.timeout),
  };
}

function reportFiles(flags: Flags, cwd: string): ReportFile[] {
  const formats = [["report", execJson], ["junit", execJunit]] as const;
  const files = formats.flatMap(([flag, format]) =>
    flags[flag] ? { flag, path: resolve(cwd, flags[flag]), format } : []
  );

  const [first, second] = files.map(({ path }) => path);
  if (second && first === second) throw new UsageError(`--report and --junit both name ${first}`, "give each a file");
  return files;
}

function writeReport({ flag, path }: ReportFile, text: string): void {
  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text);
  } catch (error) {
    throw new Refusal(`cannot write the report ${path}: ${reasonOf(error)}`, `give --${flag} a writable file`);
  }
}

/** Finds a bad path before a long run, and leaves no report of an earlier run to be taken for this one's. */
function clearReport(file: ReportFile): void {
  // Whoever reads a named pipe would take this for the report.
  if (attempt(() => Deno.statSync(file.path).isFifo)) return;

  writeReport(file, "");
  if (entryAt(file.path)?.isFile) attempt(() => Deno.removeSync(file.path));
}

/** `badguys exec`. */
export async function main({ args, cwd }: CommandContext): Promise<number> {
  const { flags, argv } = readCommandLine(args);
  const reports = reportFiles(flags, cwd);
  reports.forEach(clearReport);
  refuseNesting();

  const result = await runGuarded(() => ordersFor(argv, flags, cwd)).catch((error) => {
    // Every refusal comes before the start. Nobody should wonder whether the suite ran unguarded.
    if (error instanceof Refusal) error.message += `; ${NOTHING_RAN}`;
    throw error;
  });
  const findings = describeFindings(result, stderr.paint);
  if (findings) stderr.line(findings);

  let code = exitCodeOf(result);
  for (const file of reports) {
    try {
      writeReport(file, file.format(result));
    } catch (error) {
      stderr.line(describeRefusal(error as Refusal, stderr.paint));
      code ||= 1;
    }
  }

  // A shell leaves a loop or a script on Ctrl-C only if the job died of it. It shows that as 130 too.
  if (result.diedOfCtrlC && Deno.stdin.isTerminal()) suffer(numberOf("SIGINT"));
  return code;
}
