// `--watch`: runs the suite, waits for a save, and runs it again.
import { basename, resolve } from "node:path";
import { UsageError } from "../../base/errors.ts";
import { attempt, displayPath, entryAt, isFile, isFolder, isWithin } from "../../base/files.ts";
import { printable } from "../../base/text.ts";
import { after, now, sleep } from "../../base/time.ts";
import { defaultConfigIn, findRepoRoot } from "../../config/repo_root.ts";
import type { Project } from "../../config/types.ts";
import { codeFormat } from "../../formats/code.ts";
import { formatOf } from "../../formats/table.ts";
import { refuseNesting } from "../../pool/nesting.ts";
import { LanePool } from "../../pool/pool.ts";
import { flushOutput, stderr } from "../../report/output.ts";
import type { Reporter, RunEvent, TestResult } from "../../suite/events.ts";
import type { CommandContext } from "../main.ts";
import type { RunArguments } from "../run_flags.ts";
import { runTests } from "../run_tests.ts";
import { Activity, CLOCK_TICK_MS, type WatchPeriod } from "./activity.ts";
import { Blame } from "./blame.ts";
import { changedAt, FolderWatch } from "./folder_watch.ts";
import { RunOrder } from "./order.ts";
import { type WatchedProject, WatchedTree } from "./tree.ts";

/** A save is several events, and a checkout many. */
const SETTLE_SECONDS = 0.03;
const LONGEST_SETTLING_SECONDS = 1;
/** Sooner, it would take time from the first results. */
const SPARE_LANE_AFTER_SECONDS = 0.5;
const MOST_NAMED = 3;

/** Tells one state of a file from another. */
function stampOf(path: string): string {
  const info = attempt(() => entryAt(path));
  if (info?.isDirectory) return `folder ${info.ino} ${info.birthtime?.getTime()}`;
  return `${info?.ino} ${info?.size} ${info?.mtime?.getTime()} ${info?.ctime?.getTime()} ${info?.mode}`;
}

function wasCutShort({ problems }: TestResult): boolean {
  return problems.length > 0 && problems.every(({ isInterruption }) => isInterruption);
}

class WatchLoop implements Disposable {
  readonly #activity = new Activity();
  readonly #folders = new FolderWatch((path) => this.#onChange(path), () => this.#activity.unseenSince());
  readonly #blame = new Blame();
  readonly #order: RunOrder;
  /** Since the current run began. */
  readonly #saved = new Set<string>();
  /** Files that changed during the run, and were put down to its tests, though the user may have saved them. */
  readonly #doubtful = new Set<string>();
  /** Files as a run found them after a save, or as `--update` left them. More news of that state is no news. */
  readonly #known = new Map<string, string>();
  #tree!: WatchedTree;
  #run?: AbortController;
  #wake = (): void => {};
  #savedAt = 0;
  #isWaiting = false;

  constructor(private readonly context: CommandContext, private readonly parsed: RunArguments) {
    const { cwd, signal } = context;
    const { config, fence } = parsed.flags;
    this.#order = new RunOrder(fence);
    const repoRoot = findRepoRoot(cwd);
    this.#survey({ repoRoot, configPath: config === undefined ? defaultConfigIn(repoRoot) : resolve(cwd, config) });
    signal.addEventListener("abort", () => this.#wake());
  }

  #survey(project: WatchedProject): void {
    const { junit } = this.parsed.flags;
    this.#tree = new WatchedTree(project, junit === undefined ? [] : [resolve(this.context.cwd, junit)]);
    this.#folders.add(this.#tree.folders());
  }

  #isTestFile(path: string): boolean {
    const { testsDir, config } = this.#tree.project;
    if (testsDir !== undefined && isWithin(path, testsDir) && basename(path).startsWith("test_")) {
      return formatOf(path) !== undefined;
    }
    return Boolean(config?.suite.transcripts.length) && this.#order.hasFile(path);
  }

  #isOfSuite(path: string): boolean {
    const { testsDir, configPath } = this.#tree.project;
    const isInTests = testsDir !== undefined && isWithin(path, testsDir);
    const isHelper = isInTests && (formatOf(path) === codeFormat || basename(path) === "_setup.toml");
    return isHelper || path === configPath || this.#isTestFile(path);
  }

  /** Whether the user made a change while tests ran. If that cannot be ruled out, they are told. */
  #isSaveDuring(period: Exclude<WatchPeriod, "idle">, path: string): boolean {
    if (this.parsed.flags.update && path.endsWith(".snap")) return false;

    const file = { path, isOfSuite: this.#isOfSuite(path), isTracked: this.#tree.isTracked(path) };
    if (this.#blame.isSave(file, period === "scratch" && this.#order.isFenced ? "fenced" : period)) return true;

    // A test in the repo makes new files as a matter of course.
    const mayBeSave = file.isTracked || file.isOfSuite || period === "scratch";
    if (mayBeSave && !this.#doubtful.has(path)) {
      this.#doubtful.add(path);
      if (this.#isWaiting) this.#sayDoubts([path]);
    }
    return false;
  }

  #sayDoubts(paths: readonly string[]): void {
    // What is gone again, or ignored by git, was a tool's own.
    const files = paths.filter((path) => this.#tree.isTracked(path) || (isFile(path) && this.#tree.covers(path)));
    if (files.length > 0) {
      this.#say(`${this.#list(files)} changed while tests ran; if that was you, save again`);
    }
  }

  #onChange(path: string): void {
    if (this.#saved.has(path)) this.#savedAt = now();
    if (this.#saved.has(path) || !this.#tree.covers(path) || this.#known.get(path) === stampOf(path)) return;

    const period = this.#activity.periodOf(changedAt(path));
    if (period !== "idle") {
      if (!this.#isSaveDuring(period, path)) return;
    } else {
      // The folders of the lock and the logs may be made as a run starts.
      if (this.#run && isFolder(path)) return;
      if (this.#saved.size === 0 && this.#tree.isNewlyIgnored(path)) return;
      this.#blame.savedWhileIdle(path);
    }

    this.#saved.add(path);
    this.#savedAt = now();
    this.#supersede();
    this.#wake();
  }

  /** Ends a run that a save has made stale. A test that may be changing the repo is left to finish. */
  #supersede(): void {
    if (this.#saved.size > 0 && !this.#activity.isInRepo) this.#run?.abort("a save");
  }

  #follow(event: RunEvent): void {
    if (event.type === "test_started") {
      this.#activity.testStarted(event.name, this.#order.inRepo.has(event.name));
    } else if (event.type === "test_ran") {
      this.#activity.testEnded(event.name);
    } else if (event.type === "file_updated") {
      this.#known.set(event.file, stampOf(event.file));
    } else if (event.type === "test_finished") {
      if (!wasCutShort(event.result)) this.#order.note(event.result);
      this.#supersede();
    }
  }

  /** Passes events on, without the failures that only say that a save ended the run. */
  #intercept(emit: Reporter, run: AbortSignal): Reporter {
    return (event) => {
      const isStale = run.aborted && !this.context.signal.aborted;
      this.#follow(event);
      if (isStale && event.type === "test_finished" && wasCutShort(event.result)) return;
      if (isStale && event.type === "run_finished") {
        const results = event.summary.results.filter((result) => !wasCutShort(result));
        return emit({ ...event, summary: { ...event.summary, results }, isSuperseded: true });
      }

      emit(event);
      // Reading the rest of a large suite would hold back the first results.
      if (event.type === "test_finished") flushOutput();
    };
  }

  #list(paths: readonly string[]): string {
    const names = paths.slice(0, MOST_NAMED).map((path) => displayPath(path, this.context.cwd));
    return names.join(", ") + (paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "");
  }

  #say(text: string): void {
    stderr.line(stderr.paint("dim", printable(text)));
  }

  /** Runs the suite once, in lanes that have imported nothing yet. */
  async run(pool: LanePool): Promise<void> {
    const saved = [...this.#saved];
    // An editor's draft, which is gone again, is not worth naming beside the file that it became.
    const lasting = saved.filter((path) => attempt(() => entryAt(path)) || this.#tree.isTracked(path));
    if (saved.length > 0) this.#say(`\nchanged: ${this.#list(lasting.length > 0 ? lasting : saved)}`);
    if (saved.includes(this.#tree.project.configPath!)) this.#order.forgetSelection();
    for (const path of saved) this.#known.set(path, stampOf(path));
    this.#saved.clear();
    this.#doubtful.clear();
    this.#blame.endRun();
    this.#activity.runStarted();

    const run = this.#run = new AbortController();
    if (await this.#folders.dropIfStale()) this.#survey(this.#tree.project);
    const signal = AbortSignal.any([this.context.signal, run.signal]);
    await runTests({ ...this.context, signal }, this.parsed, () => pool, {
      priority: this.#order.after(saved.filter((path) => this.#isTestFile(path) && entryAt(path))),
      onProject: (project: Project) => {
        this.#order.project = project;
        this.#survey(project);
      },
      intercept: (emit) => this.#intercept(emit, run.signal),
    });
    this.#run = undefined;
    this.#activity.runEnded();
  }

  /** Resolves once files have been saved and have come to rest, or the user has stopped the watch. */
  async nextSave(): Promise<void> {
    const { signal } = this.context;
    if (this.#saved.size === 0 && !signal.aborted) {
      const wake = new Promise<void>((resolve) => this.#wake = resolve);
      await this.#folders.dropIfStale();
      this.#survey(this.#tree.project);
      // From here on, every save bears a later time than the end of the run.
      await sleep(CLOCK_TICK_MS / 1000);
      if (this.#saved.size === 0 && !signal.aborted) {
        this.#sayDoubts([...this.#doubtful]);
        this.#say("watching for changes; Ctrl-C stops");
      }
      this.#isWaiting = true;
      await wake;
      this.#isWaiting = false;
    }

    const deadline = now() + LONGEST_SETTLING_SECONDS;
    while (!signal.aborted && now() < Math.min(deadline, this.#savedAt + SETTLE_SECONDS)) {
      await sleep(SETTLE_SECONDS / 2);
    }
  }

  [Symbol.dispose](): void {
    this.#folders[Symbol.dispose]();
  }
}

/** Runs the suite after every save, until a signal comes. */
export async function watchTests(context: CommandContext, parsed: RunArguments): Promise<number> {
  if (parsed.flags["list-tests"]) {
    throw new UsageError("--watch and --list-tests are mutually exclusive", "keep one of them");
  }
  refuseNesting();
  using watch = new WatchLoop(context, parsed);
  let spare = new LanePool();
  try {
    for (let isFirst = true; !context.signal.aborted; isFirst = false) {
      await using pool = spare;
      pool.warmUp(1);
      spare = new LanePool();
      if (!isFirst) await watch.nextSave();
      if (context.signal.aborted) break;

      // A lane takes longer to start than a test to run, so the next run's first one is started well ahead.
      const cancel = after(SPARE_LANE_AFTER_SECONDS, () => spare.warmUp(1));
      await watch.run(pool).finally(cancel);
    }
  } finally {
    await spare[Symbol.asyncDispose]();
  }
  return 0;
}
