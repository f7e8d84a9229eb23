// The command line of `badguys sweep`, and what its values mean.
import { resolve } from "node:path";
import { Refusal, UsageError } from "../base/errors.ts";
import { isFolder, isWithin } from "../base/files.ts";
import { hostEnv } from "../base/host_env.ts";
import { type Fault, FAULTS, FINDING_KINDS } from "../model/faults.ts";
import { DEFAULT_MAX_POINTS, type SweepPlan } from "../sweep/coordinator/plan.ts";
import type { Parsed } from "./arguments.ts";
import { oneOf, wholeNumber } from "./flag_values.ts";
import { CONFIG_FLAG, FENCE_FLAG, SWEEP_FLAGS } from "./run_flags.ts";

/** The command line of `badguys sweep`. */
export const COMMAND = {
  name: "sweep",
  usage: "badguys sweep [OPTIONS] -- COMMAND...",
  about: `Runs COMMAND cleanly in a scratch folder, then again for each point at which it can break, with one fault
each time, and reports what it did wrong, worst first. It needs no config. The exit code is 1 on any finding.

WARNING: the command runs many times. Whatever it does outside its scratch folder, such as pushing,
sending mail or calling a service, happens every time, and often half way.

Faults:   ${FAULTS.join(", ")}
Findings: ${FINDING_KINDS.join(", ")}`,
  flags: {
    "fixture": { value: "DIR", help: "Copied into scratch before each run, and never changed" },
    "home": { value: "DIR", help: "Likewise, into HOME" },
    "faults": { value: "LIST", repeatable: true, help: "Which faults, with commas, or all; by default all but power" },
    "path": { value: "GLOB", repeatable: true, help: "Aim the faults at these paths only (repeatable)" },
    "ignore": { value: "GLOB", repeatable: true, help: "Do not judge these paths (repeatable)" },
    "recover": { value: "CMD", help: "The shell command that follows damage; by default COMMAND itself" },
    "check": { value: "CMD", help: "A shell command that must exit 0 after recovery" },
    "fail-on": { value: "SEVERITY", help: "high, medium or low (the default): the least that gives exit code 1" },
    "accept": { value: "WHAT", repeatable: true, help: "Waive a KIND, the id of a finding, or KIND:GLOB (repeatable)" },
    "baseline": { value: "PATH", help: "A file of known findings; only others count" },
    "update": { help: "Write the findings into that file" },
    ...SWEEP_FLAGS,
    "keep-scratch": { help: "Keep the damaged folders of each finding" },
    "jobs": { short: "j", value: "N", help: "Runs side by side; by default one for each core" },
    "format": { value: "FORMAT", help: "text or json" },
    "junit": { value: "PATH", help: "Also write a JUnit report" },
    "html": { value: "PATH", help: "Also write a page with every point and its evidence" },
    "fence": FENCE_FLAG,
    "config": CONFIG_FLAG,
  },
} as const;

/** The flags that were typed. */
export type SweepFlags = Parsed<typeof COMMAND["flags"]>["flags"];

/** The flags on which it depends whether a finding comes again. */
const REPLAYED = ["config", "fence", "fixture", "home", "ignore", "recover", "check", "faults"] as const;

/** Those flags as they were typed. */
export function replayedFlags(flags: SweepFlags): string[] {
  return REPLAYED.flatMap((name) => [flags[name] ?? []].flat().flatMap((value) => [`--${name}`, value]));
}

function faultsOf(lists: readonly string[]): Fault[] | undefined {
  const words = lists.flatMap((list) => list.split(",")).map((word) =>
    oneOf("--faults", word.trim(), [...FAULTS, "all"])
  );
  if (words.length === 0) return undefined;
  return FAULTS.filter((fault) => words.includes(fault) || words.includes("all"));
}

/** The shell has put the user's real home in place of a `~` that meant the run's own. */
function globOf(typed: string): string {
  const { HOME } = hostEnv();
  if (!typed.startsWith("/") || !HOME || HOME === "/" || !isWithin(typed, HOME)) return typed;
  return `~/${typed.slice(HOME.length + 1) || "*"}`;
}

function acceptanceOf(typed: string): string[] {
  const [kinds, ...rest] = typed.split(":");
  const tail = rest.length > 0 ? `:${rest.join(":")}` : "";
  if (tail === ":") throw new UsageError(`--accept ${typed} names no path`, `write ${kinds}, or ${kinds}:GLOB`);
  return kinds.split(",").map((kind) => oneOf("--accept", kind.trim(), FINDING_KINDS) + tail);
}

/** The folder that a flag names, as an absolute path. */
export function folderOf(flag: "fixture" | "home", flags: SweepFlags, cwd: string): string | undefined {
  const typed = flags[flag];
  if (typed === undefined) return undefined;
  if (isFolder(resolve(cwd, typed))) return resolve(cwd, typed);
  throw new Refusal(`--${flag} ${typed}: not a folder`, "name the folder that holds the command's input files");
}

/** The part of a plan that the flags alone decide. Throws a UsageError for one that makes no sense. */
export function termsOf(
  flags: SweepFlags,
): Pick<SweepPlan, "faults" | "accept" | "aim" | "ignore" | "commands" | "maxPoints" | "only"> {
  if (flags.update && flags.baseline === undefined) {
    throw new UsageError("--update needs a baseline to write", "add --baseline FILE");
  }
  for (const name of ["home", "recover", "check", "path", "ignore"] as const) {
    const isBlank = [flags[name] ?? []].flat().some((value) => value.trim() === "");
    if (isBlank) throw new UsageError(`--${name} needs a value`, `write --${name} ${COMMAND.flags[name].value}`);
  }

  return {
    faults: faultsOf(flags.faults),
    accept: flags.accept.flatMap(acceptanceOf),
    aim: flags.path.map(globOf),
    ignore: flags.ignore.map(globOf),
    commands: { recover: flags.recover, check: flags.check },
    maxPoints: wholeNumber("--max-points", flags["max-points"], 1) ?? DEFAULT_MAX_POINTS,
    only: flags.only,
  };
}
