import { messageOf, Refusal, UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { shortageIn } from "../base/shortage.ts";
import { nearest } from "../base/suggest.ts";
import { printable } from "../base/text.ts";
import { adoptOrphans } from "../pool/strays.ts";
import { stderr, stdout } from "../report/output.ts";
import { describeRefusal } from "../report/wording.ts";
import { InfoRequest } from "./arguments.ts";
import { findOrigin, type Origin } from "./origin.ts";
import { abandonRun, interruptedExitCode, watchSignals } from "./signals.ts";
import { type Subcommand, SUBCOMMANDS } from "./subcommands.ts";

/** What every subcommand is given. */
export interface CommandContext extends Origin {
  args: readonly string[];
  /** Aborted by the first SIGINT, SIGTERM, SIGHUP or SIGQUIT. */
  signal: AbortSignal;
}

/** Whether the first word, though it looks like a subcommand, is a folder of tests to run. */
async function startsWithFolder(args: readonly string[], cwd: string): Promise<boolean> {
  return !args.includes("--") && (await import("./test_folder.ts")).namesOnlyTests(args, cwd);
}

async function chooseSubcommand(args: readonly string[], cwd: string): Promise<[Subcommand, readonly string[]]> {
  const [first = "", ...rest] = args;
  if (first === "help") return chooseSubcommand([...rest, "--help"], cwd);
  if (Object.hasOwn(SUBCOMMANDS, first)) {
    const named = SUBCOMMANDS[first];
    return named.yieldsToFolder && await startsWithFolder(args, cwd) ? [SUBCOMMANDS.run, args] : [named, rest];
  }

  const meant = /^[a-z][a-z-]+$/.test(first) && !entryAt(`${cwd}/${first}`)
    ? nearest(first, Object.keys(SUBCOMMANDS))
    : undefined;
  const isTypo = meant && Math.abs(meant.length - first.length) <= 1 && meant[0] === first[0];
  if (isTypo && !await startsWithFolder(args, cwd)) {
    throw new UsageError(
      `unknown subcommand "${first}"`,
      `did you mean "${meant}"? For a folder of tests, write ${first}/`,
    );
  }
  return [SUBCOMMANDS.run, args];
}

function report(thrown: unknown): number {
  const isUnforeseen = !(thrown instanceof Refusal || thrown instanceof InfoRequest);
  const error = isUnforeseen && shortageIn(messageOf(thrown)) || thrown;
  if (error instanceof InfoRequest) {
    stdout.line(error.message);
    return 0;
  }
  abandonRun();
  if (error instanceof Refusal) stderr.line(describeRefusal(error, stderr.paint));
  else stderr.line(printable(`FAIL: internal error in badguys; please report it\n${Deno.inspect(error)}`));
  return error instanceof UsageError ? 2 : 1;
}

/** Runs the command line, and returns the exit code. */
export async function main(args: readonly string[]): Promise<number> {
  // `exec` passes signals on to its command.
  let signal = args[0] === "exec" ? new AbortController().signal : watchSignals();
  addEventListener("unload", abandonRun);
  adoptOrphans();
  let code: number;
  try {
    const origin = findOrigin();
    const [subcommand, rest] = await chooseSubcommand(args, origin.cwd);
    if (args[0] === "exec" && subcommand === SUBCOMMANDS.run) signal = watchSignals();
    code = await (await subcommand.load()).main({ ...origin, args: rest, signal });
  } catch (error) {
    code = signal.aborted && error === signal.reason ? 1 : report(error);
  }
  if (stdout.failure) {
    const lost = new Refusal(`cannot write to stdout: ${stdout.failure}`, "send the output somewhere with room");
    code = Math.max(code, report(lost));
  }
  return interruptedExitCode(signal) ?? code;
}
