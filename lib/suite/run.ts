import { resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { attempt, entryAt } from "../base/files.ts";
import { runSideBySide, stretchesOf } from "../base/scheduler.ts";
import { count } from "../base/text.ts";
import { pauseFor } from "../base/time.ts";
import { prepareStateDir } from "../config/state_dir.ts";
import type { Project } from "../config/types.ts";
import { discover } from "../formats/discovery.ts";
import type { Variant } from "../formats/variants.ts";
import type { RunSetup } from "../model/job.ts";
import type { ModuleLoader } from "../pool/module_loader.ts";
import type { LanePool } from "../pool/pool.ts";
import type { Reporter, RunSummary, TestResult } from "./events.ts";
import { saveLastFailed } from "./last_failed.ts";
import { Lock } from "./lock.ts";
import { prepareLogs } from "./log_folder.ts";
import { pickFiles } from "./picked_files.ts";
import { isLogOfOthers, type Priority, without } from "./priority.ts";
import { asksForAll, tidySnapshots } from "./prune.ts";
import type { RetryPolicy } from "./retries.ts";
import { checkCommitLimit, type Narrowing, select, type Selection, type Unit } from "./selection.ts";
import { type Extensions, stopsRun, UnitRunner } from "./unit_runner.ts";

/** What to run, and how. */
export interface RunRequest {
  project: Project;
  /** With its setup already given. */
  pool: LanePool;
  loader: ModuleLoader;
  narrowing: Narrowing;
  jobs: number;
  repeat: number;
  failFast: boolean;
  retry: RetryPolicy;
  /** Whether to delete the snapshots that no test uses. */
  prune: boolean;
  priority?: Priority;
  /** Aborted with the name of the signal that interrupts the run. */
  signal: AbortSignal;
  emit: Reporter;
  extensions: Extensions;
}

/** Discovers and selects the tests. By itself this takes no lock and deletes nothing. */
export async function selectTests(
  request: RunRequest,
  only?: ReadonlySet<string>,
): Promise<Selection & { all: Variant[] }> {
  const { project, pool, loader, narrowing, jobs, emit, extensions } = request;
  const warn = (message: string): void => emit({ type: "notice", level: "warning", message });
  // Under --watch, the next save must not wait until a large suite has been read.
  const pause = request.priority && !only ? pauseFor(request.signal) : undefined;
  const choose = (files: readonly string[]): string[] | undefined => {
    if (only) return files.filter((file) => only.has(file));
    // Pruning must know every test's data, and a watched run reads the suite in an order of its own.
    return request.prune || request.priority ? undefined : pickFiles(files, narrowing, project);
  };
  const all = await extensions.prepare(await discover(project, { pool, loader, jobs, warn, choose, pause }));
  const selection = select(all, project, narrowing, (message) => emit({ type: "notice", level: "note", message }));
  return { ...selection, units: request.priority?.arrange(selection, !only) ?? selection.units, all };
}

/** The tests that need not wait until the whole suite is read. What is wrong with their files is reported then. */
async function selectEarly(request: RunRequest): Promise<Selection | undefined> {
  const { priority, narrowing } = request;
  // A shard is cut from the whole list.
  if (!priority?.files.size || narrowing.shard) return undefined;
  try {
    const { guards, units } = await selectTests({ ...request, emit() {} }, priority.files);
    // The commit limit counts all the tests that commit, so they wait.
    const commits = ([{ meta }]: Unit): boolean => Boolean(meta.makesCommit);
    return guards.some(commits) ? undefined : { guards, units: units.filter((unit) => !commits(unit)) };
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Whether nothing may run beside a unit, since it may change the repo. */
export function runsAlone([{ meta }]: Unit, { config }: Project): boolean {
  // Engine cleanup empties one area of the repo around every test.
  if (config.suite.issueId !== undefined) return true;
  return Boolean(meta.exclusive || meta.makesCommit) || (meta.workdir ?? config.suite.workdir) === "repo";
}

/** Puts back the lock and the `.gitignore`, which a tool that runs `git clean -x` deletes. Returns any failure. */
function restoreLock({ repoRoot, config }: Project, locks: DisposableStack): Refusal | undefined {
  const path = resolve(repoRoot, config.lock.path);
  try {
    prepareStateDir(repoRoot);
    if (!attempt(() => entryAt(path))) locks.use(Lock.take(path, config.lock));
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Runs the selection. Results go into `results` as they come; returns why it stopped early, if it did. */
async function runSelection(
  request: RunRequest,
  { guards, units }: Selection,
  runner: UnitRunner,
  locks: DisposableStack,
  results: Map<Unit, TestResult[]>,
): Promise<Refusal | undefined> {
  const { project, jobs, signal, failFast } = request;
  runner.expect([...guards, ...units]);
  let stop: Refusal | undefined;
  const run = async (unit: Unit, isGuard: boolean): Promise<void> => {
    if (stop || signal.aborted) return;
    const finished = await runner.run(unit);
    results.set(unit, finished);
    if (runsAlone(unit, project)) stop ??= restoreLock(project, locks);
    const culprit = finished.find(({ problems }) => stopsRun(problems));
    if (culprit) {
      stop ??= new Refusal(
        `stopped, since HEAD moved during ${culprit.name}`,
        "check `git reflog`, and mend that test",
      );
    }
    const blocker = finished.find(({ status }) => status !== "passed");
    if (isGuard && blocker && project.config.guard.abortOnGuardFail) {
      const what = `the guard test ${blocker.name} ${
        blocker.status === "failed" ? "failed" : "was skipped, so it has not passed"
      }`;
      stop = new Refusal(what, "make it pass first, or set guard.abort_on_guard_fail = false");
    } else if (failFast && finished.some(({ status }) => status === "failed")) {
      stop ??= new Refusal("stopped at the first failure", "run without --fail-fast to see the rest");
    }
  };
  for (const guard of guards) await run(guard, true);
  for (const stretch of stretchesOf(units, (unit) => runsAlone(unit, project))) {
    await runSideBySide(stretch, jobs, (unit) => run(unit, false));
  }
  return stop;
}

const NO_FENCE_NOTE = "the fence is off, so tests can change anything; add a [fence] table to the config to turn it on";

/** Whether to tell the user that there is no fence. One who has switched it off knows. */
function lacksFence({ config, fenceMode }: RunSetup): boolean {
  return config.fence === undefined && fenceMode === undefined && config.suite.consoleVerbosity !== "quiet";
}

function interruption(signal: AbortSignal): Refusal {
  return new Refusal(`interrupted by ${signal.reason}`, "run again when ready");
}

/** A whole run: lock, logs, discovery, selection, commit limit, tests, unlock. A refusal is part of the summary. */
export async function runSuite(request: RunRequest): Promise<RunSummary> {
  const { project, pool, signal, emit, repeat, jobs } = request;
  const { repoRoot, config } = project;
  const byUnit = new Map<Unit, TestResult[]>();
  let order: Unit[] = [];
  let error: Refusal | undefined;
  const results = (): TestResult[] => order.flatMap((unit) => byUnit.get(unit) ?? []);
  try {
    prepareStateDir(repoRoot);
    using locks = new DisposableStack();
    locks.use(Lock.take(resolve(repoRoot, config.lock.path), config.lock));
    const early = await selectEarly(request);
    // Clearing the logs of a large suite takes longer than the first test does.
    const logs = prepareLogs(project, pool.setup.runId, early && isLogOfOthers(early));
    emit({ type: "logs_opened", centralLog: logs.central });

    // One runner for both parts of a watched run, so that they share what `once` steps leave, and the evidence.
    let runner: UnitRunner | undefined;
    const runMore = (selection: Selection): Promise<Refusal | undefined> => {
      order = [...order, ...selection.guards, ...selection.units];
      if (!runner && lacksFence(pool.setup)) emit({ type: "notice", level: "note", message: NO_FENCE_NOTE });
      emit({ type: "run_started", runId: pool.setup.runId, tests: order.flat().length, jobs });
      runner ??= new UnitRunner({ ...request, logFolder: logs.folder }, []);
      return runSelection(request, selection, runner, locks, byUnit);
    };
    if (early) error = await runMore(early);
    if (early && !signal.aborted) await logs.clearRest(pauseFor(signal));
    if (!error && !signal.aborted) {
      const selection = await selectTests(request);
      checkCommitLimit(selection, repeat, config.suite.commitLimit);
      error = await runMore(without(selection, order));
      const use = { all: selection.all, results: results(), isFull: asksForAll(request.narrowing) };
      if (!error && !signal.aborted) tidySnapshots(project, use, request.prune, emit);
    }

    // A target that passed with nothing to be compared with may still differ.
    const isConclusive = (unit: Unit, { status }: TestResult): boolean =>
      status !== "passed" || !unit[0].meta.compare || unit.length > 1;
    const conclusive = [...byUnit].flatMap(([unit, own]) => own.filter((result) => isConclusive(unit, result)));
    const ran = new Set(results().map(({ name }) => name));
    saveLastFailed(project, conclusive, order.flat().map(({ name }) => name).filter((name) => !ran.has(name)));
  } catch (thrown) {
    if (!(thrown instanceof Refusal) && !signal.aborted) throw thrown;
    error = thrown as Refusal;
  }
  if (signal.aborted) error = interruption(signal);
  const finished = results();
  const left = order.flat().length - finished.length;
  if (error && left > 0) error = new Refusal(`${error.message}; ${count(left, "test")} did not run`, error.fix);
  return { success: !error && finished.every(({ status }) => status !== "failed"), results: finished, error };
}
