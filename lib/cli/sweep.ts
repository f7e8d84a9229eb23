import { basename, resolve } from "node:path";
import { Refusal, UsageError } from "../base/errors.ts";
import { entryAt, isFolder } from "../base/files.ts";
import { shellLine } from "../base/text.ts";
import { now } from "../base/time.ts";
import { loadProject } from "../config/load.ts";
import { FENCE_MODES } from "../fence/settings.ts";
import { FAULTS, FINDING_KINDS } from "../model/faults.ts";
import { refuseNesting } from "../pool/nesting.ts";
import { LanePool } from "../pool/pool.ts";
import { setupFor } from "../pool/setup.ts";
import { showLive, stderr, stdout } from "../report/output.ts";
import { sweepJson, sweepText } from "../sweep/coordinator/report.ts";
import { DEFAULT_MAX_POINTS, sweep, type SweepPlan, type SweepResult } from "../sweep/coordinator/sweep.ts";
import { parseCommandLine, type Parsed } from "./arguments.ts";
import { oneOf, wholeNumber } from "./flag_values.ts";
import type { CommandContext } from "./main.ts";
import { CONFIG_FLAG, FENCE_FLAG, SWEEP_FLAGS } from "./run_flags.ts";

const COMMAND = {
  name: "sweep",
  usage: "badguys sweep [OPTIONS] -- COMMAND...",
  about: `Runs COMMAND cleanly in a scratch folder, then again for each point at which it can break, with one fault
each time, and reports what it did wrong. It needs no config. The exit code is 1 on any finding.

WARNING: the command runs many times. Whatever it does outside its scratch folder, such as pushing,
sending mail or calling a service, happens every time, and often half way.

Faults:   ${FAULTS.join(", ")}
Findings: ${FINDING_KINDS.join(", ")}`,
  flags: {
    "fixture": { value: "DIR", help: "Copied into scratch before each run, and never changed" },
    "faults": { value: "LIST", repeatable: true, help: "Which faults, separated by commas; by default all" },
    "accept": { value: "KIND", repeatable: true, help: "Do not fail on this kind of finding (repeatable)" },
    ...SWEEP_FLAGS,
    "jobs": { short: "j", value: "N", help: "Runs side by side; by default one for each core" },
    "format": { value: "FORMAT", help: "text or json" },
    "fence": FENCE_FLAG,
    "config": CONFIG_FLAG,
  },
} as const;

type Arguments = Parsed<typeof COMMAND["flags"]>;

const HEARTBEAT_SECONDS = 5;

function listOf<const Choice extends string>(
  flag: string,
  given: readonly string[],
  choices: readonly Choice[],
): Choice[] {
  return [...new Set(given.flatMap((list) => list.split(",")).map((word) => oneOf(flag, word.trim(), choices)!))];
}

/** `./tool` is the fixture's copy if it has one, and else the user's. Arguments always mean files in scratch. */
function anchorProgram([program, ...args]: readonly string[], cwd: string, fixture: string | undefined): string[] {
  const isInFixture = fixture !== undefined && !program.startsWith("..") && entryAt(resolve(fixture, program));
  return [program.includes("/") && !isInFixture ? resolve(cwd, program) : program, ...args];
}

function progressLine(): SweepPlan["onProgress"] {
  let nextBeat = now() + HEARTBEAT_SECONDS;
  return (done, total) => {
    showLive(`[${done}/${total}] sweeping`);
    if (stderr.isTerminal || now() < nextBeat) return;
    nextBeat = now() + HEARTBEAT_SECONDS;
    stderr.line(`HEARTBEAT sweep ${done}/${total}`);
  };
}

async function sweepCommand({ cwd, signal }: CommandContext, { flags, operands }: Arguments): Promise<SweepResult> {
  const faults = flags.faults.length > 0 ? listOf("--faults", flags.faults, FAULTS) : FAULTS;
  const accept = listOf("--accept", flags.accept, FINDING_KINDS);
  const maxPoints = wholeNumber("--max-points", flags["max-points"], 1) ?? DEFAULT_MAX_POINTS;
  const typedJobs = wholeNumber("--jobs", flags.jobs, 1);
  const fixture = flags.fixture === undefined ? undefined : resolve(cwd, flags.fixture);
  refuseNesting();
  if (fixture !== undefined && !isFolder(fixture)) {
    throw new Refusal(
      `--fixture ${flags.fixture}: not a folder`,
      "name the folder that holds the command's input files",
    );
  }
  const project = loadProject({ cwd, configPath: flags.config, optional: true });
  const jobs = typedJobs ?? project.config.suite.jobs ?? navigator.hardwareConcurrency;
  const argv = anchorProgram(operands, cwd, fixture);
  await using pool = new LanePool("sweep");
  pool.setup = { ...setupFor(project), fenceMode: oneOf("--fence", flags.fence, FENCE_MODES) };
  pool.warmUp(Math.min(jobs, 2));
  signal.addEventListener("abort", () => pool.interrupt());
  try {
    return await sweep({
      pool,
      jobIn: (folder) => ({ kind: "command", name: "sweep", folder, argv, fixture }),
      program: basename(operands[0]),
      faults,
      accept,
      maxPoints,
      only: flags.only,
      jobs,
      signal,
      onProgress: progressLine(),
    });
  } catch (error) {
    throw signal.aborted ? new Refusal(`interrupted by ${signal.reason}`, "run again when ready") : error;
  } finally {
    showLive("");
  }
}

/** `badguys sweep`. */
export async function main(context: CommandContext): Promise<number> {
  const parsed = parseCommandLine(COMMAND, context.args);
  const { flags, operands } = parsed;
  const format = oneOf("--format", flags.format, ["text", "json"]);
  if (!operands[0]) {
    throw new UsageError("sweep needs a command", "write, say, badguys sweep --fixture data -- sort -o f f");
  }
  const kept = (["config", "fence", "fixture"] as const).flatMap((name) =>
    flags[name] ? [`--${name}`, flags[name]] : []
  );
  // Without the kernel guard, only a sweep that names its fault is allowed.
  const faults = flags.faults.flatMap((list) => ["--faults", list]);
  const replay = (id: string): string =>
    shellLine([...context.command, "sweep", ...kept, ...faults, "--only", id, "--", ...operands]);
  try {
    const result = await sweepCommand(context, parsed);
    stdout.line(format === "json" ? sweepJson(result, replay) : sweepText(result, replay, stdout.paint));
    return result.findings.length > 0 ? 1 : 0;
  } catch (error) {
    if (format === "json" && error instanceof Refusal && !(error instanceof UsageError)) {
      stdout.line(sweepJson(error, replay));
    }
    throw error;
  }
}
