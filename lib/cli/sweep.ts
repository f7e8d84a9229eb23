import { basename, dirname, resolve } from "node:path";
import { reasonOf, Refusal, UsageError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { count, shellLine } from "../base/text.ts";
import { now } from "../base/time.ts";
import { loadProject } from "../config/load.ts";
import { FENCE_MODES } from "../fence/settings.ts";
import { SEVERITIES } from "../model/faults.ts";
import { refuseNesting } from "../pool/nesting.ts";
import { LanePool } from "../pool/pool.ts";
import { setupFor } from "../pool/setup.ts";
import { noticeReporter } from "../report/console.ts";
import { showLive, stderr, stdout } from "../report/output.ts";
import { type KnownFinding, mergeKnown, readBaseline, writeBaseline } from "../sweep/coordinator/baseline.ts";
import type { SweepPlan, SweepResult } from "../sweep/coordinator/plan.ts";
import { sweepJson } from "../sweep/coordinator/reports/json.ts";
import { sweepJunit } from "../sweep/coordinator/reports/junit.ts";
import { sweepPage } from "../sweep/coordinator/reports/page.ts";
import { fails, type ReportTerms, sweepText } from "../sweep/coordinator/reports/text.ts";
import { sweep } from "../sweep/coordinator/sweep.ts";
import { parseCommandLine } from "./arguments.ts";
import { oneOf, wholeNumber } from "./flag_values.ts";
import type { CommandContext } from "./main.ts";
import { COMMAND, folderOf, replayedFlags, type SweepFlags, termsOf } from "./sweep_flags.ts";

export { COMMAND };

const HEARTBEAT_SECONDS = 5;

/** The reports that go into files, by their flag. */
const FILE_REPORTS = { junit: sweepJunit, html: sweepPage } as const;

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

async function sweepCommand(
  { cwd, signal }: CommandContext,
  flags: SweepFlags,
  operands: readonly string[],
): Promise<SweepResult> {
  const terms = termsOf(flags);
  const typedJobs = wholeNumber("--jobs", flags.jobs, 1);
  const fenceMode = oneOf("--fence", flags.fence, FENCE_MODES);
  refuseNesting();

  const fixture = folderOf("fixture", flags, cwd);
  const home = folderOf("home", flags, cwd);
  const baseline = flags.baseline && resolve(cwd, flags.baseline);
  const known = baseline ? readBaseline(baseline) : undefined;
  if (baseline && !known && !flags.update) {
    throw new Refusal(`--baseline ${flags.baseline}: no such file`, "add --update to write it");
  }

  const project = loadProject({ cwd, configPath: flags.config, optional: true });
  const jobs = typedJobs ?? project.config.suite.jobs ?? navigator.hardwareConcurrency;
  const argv = anchorProgram(operands, cwd, fixture);
  await using pool = new LanePool("sweep");
  pool.setup = { ...setupFor(project), fenceMode, keepScratch: flags["keep-scratch"] };
  pool.onFenceWarning = (message) => noticeReporter({ type: "notice", level: "warning", message });
  pool.warmUp(Math.min(jobs, 2));
  signal.addEventListener("abort", () => pool.interrupt());

  try {
    const result = await sweep({
      ...terms,
      pool,
      jobIn: (folder) => ({ kind: "command", name: "sweep", folder, argv, fixture }),
      program: basename(operands[0]),
      home,
      known: flags.update ? "all" : known,
      jobs,
      signal,
      onProgress: progressLine(),
    });
    if (baseline && flags.update) result.notes.push(updateBaseline(baseline, known ?? [], result));
    return result;
  } catch (error) {
    throw signal.aborted ? new Refusal(`interrupted by ${signal.reason}`, "run again when ready") : error;
  } finally {
    showLive("");
  }
}

/** Returns a note. A sweep that left points out cannot tell that a known finding is gone, and only adds. */
function updateBaseline(path: string, known: readonly KnownFinding[], { isPartial, toKnow }: SweepResult): string {
  const entries = isPartial ? mergeKnown([...known, ...toKnow]) : toKnow;
  writeBaseline(path, entries);
  return `wrote ${count(entries.length, "entry", "entries")} to ${path}`;
}

function writeReports(result: SweepResult | Refusal, terms: ReportTerms, flags: SweepFlags, cwd: string): void {
  for (const flag of ["junit", "html"] as const) {
    if (flags[flag] === undefined) continue;
    const path = resolve(cwd, flags[flag]);
    const text = FILE_REPORTS[flag](result, terms);
    try {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeTextFileSync(path, text);
    } catch (error) {
      throw new Refusal(`cannot write the report ${path}: ${reasonOf(error)}`, `give --${flag} a writable file`);
    }
  }
}

/** `badguys sweep`. */
export async function main(context: CommandContext): Promise<number> {
  const { flags, operands } = parseCommandLine(COMMAND, context.args);
  const format = oneOf("--format", flags.format, ["text", "json"]);
  if (!operands[0]) {
    throw new UsageError("sweep needs a command", "write, say, badguys sweep --fixture data -- sort -o f f");
  }

  const terms: ReportTerms = {
    command: shellLine(operands),
    failOn: oneOf("--fail-on", flags["fail-on"], SEVERITIES) ?? "low",
    replay: (id) => shellLine([...context.command, "sweep", ...replayedFlags(flags), "--only", id, "--", ...operands]),
  };

  const result = await sweepCommand(context, flags, operands).catch((error) => {
    if (error instanceof Refusal && !(error instanceof UsageError)) return error;
    throw error;
  });

  if (format === "json") stdout.line(sweepJson(result, terms));
  else if (!(result instanceof Error)) stdout.line(sweepText(result, terms, stdout.paint));
  // Also after a refusal, so that no report of an earlier sweep passes for this one's.
  writeReports(result, terms, flags, context.cwd);

  if (result instanceof Error) throw result;
  return result.findings.some((finding) => fails(finding, terms)) ? 1 : 0;
}
