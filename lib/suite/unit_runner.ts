import { join } from "node:path";
import { attempt, displayPath, removeTree } from "../base/files.ts";
import { missingEnvReason } from "../base/host_env.ts";
import type { Problem } from "../base/problem.ts";
import { now } from "../base/time.ts";
import { breachNote } from "../fence/breaches.ts";
import { inputFor } from "../formats/corpus.ts";
import { lineOfStep } from "../formats/step_line.ts";
import { lackReason, type Variant } from "../formats/variants.ts";
import { hostPath } from "../isolation/environment.ts";
import { headReader, movedHeadProblem } from "../isolation/head.ts";
import { type Outcome, scratchIn, type SweepRequest, type TestJob, timeoutOf, withTimeout } from "../model/job.ts";
import { execute } from "../pool/execute.ts";
import { BATCH_SIZE, type ModuleLoader } from "../pool/module_loader.ts";
import type { LanePool } from "../pool/pool.ts";
import { findProgram, isExecutable } from "../process/find_program.ts";
import type { Reporter, TestResult } from "./events.ts";
import { Evidence } from "./evidence.ts";
import { issueCleanup } from "./issue_cleanup.ts";
import { OnceRuns } from "./once.ts";
import { compareRuns } from "./repeat.ts";
import { type RetryPolicy, withRetries } from "./retries.ts";
import type { Unit } from "./selection.ts";
import { updateTranscript } from "./update.ts";
import { expectingFailure } from "./xfail.ts";

const DROPPED_WORK_NOTE = "its code left a timer or other waiting work, and any check in that was not made: " +
  "await it, or cancel it before the test ends";

/** A variant that has run. */
export interface Finished {
  variant: Variant;
  outcome: Outcome;
  seconds: number;
}

/** What a check beyond the test's own adds to its result. */
export interface Addition extends Pick<TestResult, "group" | "rerunArgs"> {
  problems: Problem[];
  notes?: string[];
}

/** Runs a variant once more, within a time limit. It leaves no log and no result. */
export type TrialRunner = (variant: Variant, seconds: number) => Promise<Outcome>;

/** The features that build on a run. They are handed in, so that the core does not import them. */
export interface Extensions {
  /** Sees all the tests before any is selected. It may refuse them, and returns those that there are to be. */
  prepare(all: Variant[]): Promise<Variant[]>;
  /** Holds the targets of one test against each other. Returns an addition for each. */
  compare(finished: readonly Finished[], runTrial: TrialRunner): Promise<Addition[]>;
  /** Sweeps a test that has passed. `jobIn` makes a job for it in a given folder. */
  sweep(
    request: SweepRequest,
    jobIn: (folder: string) => TestJob,
    onActivity: (text: string) => void,
  ): Promise<Addition>;
}

/** What all the tests of a run share. */
interface RunServices {
  pool: LanePool;
  loader: ModuleLoader;
  logFolder: string;
  repeat: number;
  retry: RetryPolicy;
  signal: AbortSignal;
  emit: Reporter;
  extensions: Extensions;
}

type Draft = Finished & { problems: Problem[]; notes: string[] };

/** Whether no further test may run after these problems. */
export function stopsRun(problems: readonly Problem[]): boolean {
  return problems.some((problem) => problem.stopsRun);
}

/** Runs units, and turns what came of them into results. */
export class UnitRunner {
  readonly #readHead: () => string;
  #codeFiles: readonly string[] = [];
  readonly #sharedCleanup: TestJob["sharedCleanup"];
  readonly #once: OnceRuns;
  readonly #evidence: Evidence;
  /** The folders that lanes have left for each variant that awaits its verdict. */
  readonly #folders = new Map<Variant, string[]>();
  #head = { value: "", at: -Infinity };
  #running = 0;
  #started = 0;

  /** `order` is all that is to run. */
  constructor(private readonly services: RunServices, order: readonly Unit[]) {
    this.expect(order);
    this.#readHead = headReader(services.pool.setup.repoRoot);
    this.#sharedCleanup = issueCleanup(services.pool.setup);
    this.#evidence = new Evidence(services.pool.setup.repoRoot);
    this.#once = new OnceRuns(services.pool, services.logFolder, this.#evidence, services.signal);
  }

  /** Says what is to run from now on, so that its files can be loaded in batches. */
  expect(order: readonly Unit[]): void {
    const code = order.flat().filter(({ instantiate, problems }) => !instantiate && !problems);
    this.#codeFiles = [...new Set(code.map(({ file }) => file))];
  }

  async run(unit: Unit): Promise<TestResult[]> {
    const { retry, signal, emit } = this.services;
    const results = await withRetries(unit, retry, signal, () => this.#attempt(unit));
    for (const result of results) emit({ type: "test_finished", result });
    return results;
  }

  async #attempt(unit: Unit): Promise<TestResult[]> {
    const { signal, emit, extensions } = this.services;
    const drafts: Draft[] = [];
    for (const variant of unit) {
      if (signal.aborted || drafts.some(({ problems }) => stopsRun(problems))) break;
      emit({ type: "test_started", name: variant.name });
      drafts.push(await this.#runVariant(variant));
      emit({ type: "test_ran", name: variant.name });
    }
    const additions = unit[0].meta.compare && !signal.aborted ? await extensions.compare(drafts, this.#runTrial) : [];
    return drafts.map((draft, index) => this.#conclude(draft.variant, this.#resultOf(draft, additions[index])));
  }

  /** Applies `xfail`, keeps the evidence of a failure, and removes the folders that waited for the verdict. */
  #conclude(variant: Variant, plain: TestResult): TestResult {
    const { xfail } = variant.meta;
    const result = xfail === undefined ? plain : expectingFailure(plain, xfail);
    const folders = this.#folders.get(variant) ?? [];
    this.#folders.delete(variant);

    const hasEvidence = result.status === "failed" && folders.length > 0;
    const kept = hasEvidence ? this.#evidence.keep(result.name, folders.at(-1)!) : undefined;
    if (!this.services.pool.setup.keepScratch) {
      for (const folder of folders) attempt(() => removeTree(folder));
    }
    if (!kept) return result;

    const notes = kept.notes.length > 0 ? [...result.notes ?? [], ...kept.notes] : result.notes;
    return { ...result, evidence: kept.path, notes };
  }

  #resultOf({ variant, outcome, seconds, ...own }: Draft, compared: Addition | undefined): TestResult {
    const { name, file, meta, target, caseName, stem } = variant;
    const problems = [...own.problems, ...compared?.problems ?? []];
    const notes = [...own.notes, ...compared?.notes ?? []];
    // The group was chosen without knowing of these, and must not hide them.
    const hasOwnNews = own.problems.length > outcome.problems.length || own.notes.length > 0;
    const status = problems.length > 0 ? "failed" : outcome.skipReason === undefined ? "passed" : "skipped";
    return {
      name,
      file,
      line: outcome.failedAt?.file === file ? lineOfStep(outcome.failedAt) : undefined,
      status,
      skipReason: status === "skipped" ? outcome.skipReason : undefined,
      durationMs: Math.round(seconds * 1000),
      log: this.#logOf(variant),
      problems,
      target: target?.name,
      // A comparison can only be repeated with all of its targets.
      selector: meta.compare ? caseName && `][${caseName}]` : name === stem ? undefined : name,
      rerunArgs: compared?.rerunArgs ?? variant.input?.rerunArgs,
      group: hasOwnNews ? undefined : compared?.group,
      notes: notes.length > 0 ? notes : undefined,
      trace: outcome.trace,
      snapshots: outcome.snapshotsUsed,
      recording: outcome.recording,
    };
  }

  #logOf({ name }: Variant): string {
    return join(this.services.logFolder, `${name}.log`);
  }

  #skipReason({ meta, target }: Variant): string | undefined {
    const { repoRoot, config } = this.services.pool.setup;
    if (meta.skip) return meta.skip === true ? "marked skip" : meta.skip;
    if (meta.requiresOs?.every((system) => system.replace("macos", "darwin") !== Deno.build.os)) {
      return `runs only on ${meta.requiresOs.join(" or ")}`;
    }
    const lacking = meta.requires?.find((capability) => !target?.capabilities.includes(capability));
    if (lacking !== undefined) return lackReason(target!.name, lacking, config);
    const searchPath = (): string =>
      [...meta.path ?? [], config.env.set.PATH ?? hostPath()].join(":").replace(
        /\{\{\s*repo_root\s*\}\}/g,
        () => repoRoot,
      );
    const missing = meta.requiresCommands?.find((name) =>
      !isExecutable(findProgram(name, searchPath(), repoRoot) ?? "")
    );
    return missing === undefined
      ? meta.requiresEnv && missingEnvReason(meta.requiresEnv)
      : `${missing} not found on PATH`;
  }

  async #runVariant(variant: Variant): Promise<Draft> {
    const { repeat, signal, extensions, emit } = this.services;
    const startedAt = now();
    const skipReason = variant.problems ? undefined : this.#skipReason(variant);
    if (variant.problems || skipReason !== undefined) {
      const problems = variant.problems ?? [];
      return { variant, outcome: { problems, skipReason }, problems, notes: [], seconds: 0 };
    }
    const notes: string[] = [];
    const outcome = await this.#execute(variant, notes);
    const problems = [...outcome.problems];
    for (let run = 2; run <= repeat && !signal.aborted && !stopsRun(problems); run++) {
      const later = await this.#execute(variant, notes);
      const difference = signal.aborted ? undefined : await compareRuns(outcome, later, run);
      if (!difference && !signal.aborted) continue;
      const isNew = ({ kind }: Problem): boolean => !outcome.problems.some((known) => known.kind === kind);
      problems.push(...difference ? [difference] : [], ...later.problems.filter(isNew));
      break;
    }
    if (outcome.sweep && problems.length === 0 && outcome.skipReason === undefined) {
      const onActivity = (text: string): void => emit({ type: "activity", name: variant.name, text, isProgress: true });
      const swept = await extensions.sweep(outcome.sweep, (folder) => this.#jobFor(variant, folder), onActivity);
      problems.push(...swept.problems);
      notes.push(...swept.notes ?? []);
    }
    return { variant, outcome, problems, notes, seconds: now() - startedAt };
  }

  #jobFor(variant: Variant, folder: string): TestJob {
    const { name, file, meta, caseName, target, instantiate } = variant;
    const input = variant.input && inputFor(variant.input, folder);
    return {
      kind: "test",
      name,
      file,
      meta,
      caseName,
      input,
      target,
      folder,
      sharedCleanup: this.#sharedCleanup,
      ...this.#once.jobFields(variant),
      ...instantiate?.(scratchIn(folder), input?.path),
    };
  }

  readonly #runTrial: TrialRunner = async (variant, seconds) => {
    const { pool, signal } = this.services;
    const job: TestJob = { ...this.#jobFor(variant, pool.newFolder()), observe: true };
    const headBefore = this.#readHead();
    const outcome = await execute(pool, withTimeout(job, Math.min(seconds, timeoutOf(job, pool.setup))), { signal });
    const headAfter = this.#readHead();
    if (headAfter !== headBefore) outcome.problems.push(movedHeadProblem(headBefore, headAfter, false));
    if (pool.setup.keepScratch) attempt(() => removeTree(job.folder));
    return outcome;
  };

  /** In a large suite, has a lane import a test's file along with the next ones. A lane can also import it alone. */
  async #preload({ file, instantiate }: Variant): Promise<Problem[]> {
    const { loader, signal } = this.services;
    const files = this.#codeFiles;
    if (instantiate || files.length < BATCH_SIZE) return [];
    const problems = await loader.preload(file, () => files.slice(files.indexOf(file)).slice(0, BATCH_SIZE))
      .catch((error) => signal.aborted ? [] : Promise.reject(error));
    return problems.map((problem) => ({ ...problem, step: "the top level of its file, or of one loaded with it" }));
  }

  async #execute(variant: Variant, notes: string[]): Promise<Outcome> {
    const { pool, repeat, signal, emit } = this.services;
    const { name, meta } = variant;
    // A test that starts as another ends can use that one's reading.
    const headBefore = now() - this.#head.at < 0.001 ? this.#head.value : this.#readHead();
    const [othersBefore, serial] = [this.#running++, ++this.#started];
    const unprepared = variant.setups && await this.#once.prepare(variant);
    const loadProblems = await this.#preload(variant);

    const job = this.#jobFor(variant, pool.newFolder());
    job.logPath = this.#logOf(variant);
    if (repeat > 1 || meta.compare) job.observe = true;
    // A comparison may still fail a test that has passed by itself.
    job.keepsFolder = meta.compare ? "always" : "on_failure";

    const onActivity = (text: string): void => emit({ type: "activity", name, text });
    const outcome = unprepared ?? await execute(pool, job, { signal, onActivity });
    if (meta.compare || outcome.problems.length > 0) {
      this.#folders.set(variant, [...this.#folders.get(variant) ?? [], job.folder]);
    }
    this.#running--;
    outcome.problems.push(...loadProblems);
    const headAfter = this.#readHead();
    this.#head = { value: headAfter, at: now() };
    if (headAfter !== headBefore && !meta.makesCommit) {
      outcome.problems.push(movedHeadProblem(headBefore, headAfter, othersBefore === 0 && serial === this.#started));
    }
    notes.push(...(outcome.notedBreaches ?? []).map(breachNote));
    if (outcome.hasDroppedWork) notes.push(DROPPED_WORK_NOTE);
    for (const path of outcome.snapshotsWritten ?? []) notes.push(`wrote ${displayPath(path, pool.setup.repoRoot)}`);
    if (updateTranscript(variant, outcome)) {
      emit({ type: "file_updated", file: variant.file });
      notes.push(`updated ${displayPath(variant.file, pool.setup.repoRoot)}`);
    }
    if (pool.setup.keepScratch) notes.push(`kept ${scratchIn(job.folder)}`);
    return outcome;
  }
}
