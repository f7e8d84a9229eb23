import { Failure } from "./failure.ts";

const VERBOSITIES = ["quiet", "normal", "verbose", "debug"] as const;

/** How much the runner prints. */
export type Verbosity = typeof VERBOSITIES[number];

/** What the command line asks for. */
export type Request =
  | { action: "help" }
  | { action: "rerun" }
  | { action: "apply"; issue: string; message: string; patchPath: string };

/** The help page. */
export const HELP = `usage: patch_runner [--verbosity=MODE] ISSUE MESSAGE PATCH
       patch_runner [--verbosity=MODE] -l

Tries PATCH in patches/workspaces/issue_ISSUE, and commits it if it applies and the pre-commit hook agrees.
The patch and its message are archived as a bundle in patches/successful or patches/unsuccessful.

  -l                rerun the latest unsuccessful bundle
  --verbosity=MODE  ${VERBOSITIES.join(", ")}

Exit codes: 1 patch rejected, 2 bad usage, 3 repo not ready, 4 system error, 130 interrupted.`;

function misuse(message: string, fix: string = "see patch_runner --help"): Failure {
  return new Failure("usage", message, fix);
}

function requestOf(flags: readonly string[], operands: readonly string[]): Request {
  if (flags.includes("--help")) return { action: "help" };
  if (flags.includes("-l")) {
    if (operands.length > 0) throw misuse("-l takes no arguments", "drop them: the bundle holds all three");
    return { action: "rerun" };
  }
  if (operands.length !== 3) throw misuse(`expected ISSUE MESSAGE PATCH, got ${operands.length} of them`);
  const [issue, message, patchPath] = operands;
  // The id becomes part of a path that is deleted.
  if (!/^\d+$/.test(issue)) throw misuse(`"${issue}" is not an issue id`, "use digits only, such as 666");
  if (message.trim() === "") throw misuse("the commit message is empty", "say what the patch does");
  return { action: "apply", issue, message, patchPath };
}

/** Reads the command line. */
export function parseArguments(args: readonly string[]): { verbosity: Verbosity; request: Request } {
  const flags = args.filter((arg) => arg.startsWith("-"));
  const unknown = flags.find((flag) => !/^(?:-l|--help|--verbosity=.*)$/.test(flag));
  if (unknown) throw misuse(`unknown option ${unknown}`);
  const mode = flags.findLast((flag) => flag.startsWith("--verbosity="))?.slice("--verbosity=".length) ?? "normal";
  const verbosity = VERBOSITIES.find((known) => known === mode);
  if (!verbosity) throw misuse(`unknown verbosity "${mode}"`, `use one of ${VERBOSITIES.join(", ")}`);
  return { verbosity, request: requestOf(flags, args.filter((arg) => !arg.startsWith("-"))) };
}
