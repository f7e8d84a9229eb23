// `--watch`: runs the suite, waits for a save, and runs it again.
import { basename, extname, resolve } from "node:path";
import { UsageError } from "../../base/errors.ts";
import { attempt, displayPath, entryAt, isFolder, isWithin } from "../../base/files.ts";
import { printable } from "../../base/text.ts";
import { after, now, sleep } from "../../base/time.ts";
import { defaultConfigIn, findRepoRoot } from "../../config/repo_root.ts";
import type { Project } from "../../config/types.ts";
import { formatOf } from "../../formats/table.ts";
import { refuseNesting } from "../../pool/nesting.ts";
import { LanePool } from "../../pool/pool.ts";
import { flushOutput, stderr } from "../../report/output.ts";
import type { Reporter, RunEvent, TestResult } from "../../suite/events.ts";
import type { CommandContext } from "../main.ts";
import type { RunArguments } from "../run_flags.ts";
import { runTests } from "../run_tests.ts";
import { Blame } from "./blame.ts";
import { RunOrder } from "./order.ts";
import { FolderWatch, type WatchedProject, WatchedTree } from "./tree.ts";

/** A save is several events, and a checkout many. */
const SETTLE_SECONDS = 0.03;
const LONGEST_SETTLING_SECONDS = 1;
/** News of what a test wrote may come a little after its end. */
const LATE_NEWS_SECONDS = 0.05;
/** Sooner, it would take time from the first results. */
const SPARE_LANE_AFTER_SECONDS = 0.5;
const MOST_NAMED = 3;

/** Tells one state of a file from another. */
function stampOf(path: string): string {
  const info = attempt(() => entryAt(path));
  return info?.isDirectory ? "folder" : `${info?.ino} ${info?.size} ${info?.mtime?.getTime()} ${info?.mode}`;
}

function wasCutShort({ problems }: TestResult): boolean {
  return problems.length > 0 && problems.every(({ isInterruption }) => isInterruption);
}

class WatchLoop implements Disposable {
  readonly #folders = new FolderWatch((path) => this.#onChange(path));
  readonly #blame = new Blame();
  readonly #order = new RunOrder();
  /** Since the current run began. */
  readonly #saved = new Set<string>();
  /** Tracked files that changed during the run, and were put down to its tests. */
  readonly #doubtful = new Set<string>();
  /** The files that `--update` wrote, as it left them. */
  readonly #updated = new Map<string, string>();
  readonly #runningInRepo = new Set<string>();
  #tree!: WatchedTree;
  #run?: AbortController;
  #wake = (): void => {};
  #savedAt = 0;
  /** When a test last ended, and one that was free to change the repo. */
  #endedAt = { any: -Infinity, inRepo: -Infinity };
  #hasStarted = false;

  constructor(private readonly context: CommandContext, private readonly parsed: RunArguments) {
    const { cwd, signal } = context;
    const { config } = parsed.flags;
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
    const isHelper = isInTests && ([".ts", ".js"].includes(extname(path)) || basename(path) === "_setup.toml");
    return isHelper || path === configPath || this.#isTestFile(path);
  }

  #onChange(path: string): void {
    if (this.#saved.has(path)) this.#savedAt = now();
    if (this.#saved.has(path) || !this.#tree.covers(path) || this.#updated.get(path) === stampOf(path)) return;

    const isBusy = (this.#run && this.#hasStarted) || now() - this.#endedAt.any < LATE_NEWS_SECONDS;
    if (isBusy) {
      const file = { path, isOfSuite: this.#isOfSuite(path), isTracked: this.#tree.isTracked(path) };
      if (this.parsed.flags.update && path.endsWith(".snap")) return;

      const mayBeTest = this.#runningInRepo.size > 0 || now() - this.#endedAt.inRepo < LATE_NEWS_SECONDS;
      if (!this.#blame.isSave(file, mayBeTest)) {
        if (file.isTracked) this.#doubtful.add(path);
        return;
      }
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
    if (this.#saved.size > 0 && this.#runningInRepo.size === 0) this.#run?.abort("a save");
  }

  #follow(event: RunEvent): void {
    if (event.type === "test_started") {
      this.#hasStarted = true;
      if (this.#order.inRepo.has(event.name)) this.#runningInRepo.add(event.name);
    } else if (event.type === "test_ran") {
      this.#endedAt.any = now();
      if (this.#runningInRepo.delete(event.name)) this.#endedAt.inRepo = now();
    } else if (event.type === "file_updated") {
      this.#updated.set(event.file, stampOf(event.file));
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

  #list(paths: ReadonlySet<string>): string {
    const names = [...paths].slice(0, MOST_NAMED).map((path) => displayPath(path, this.context.cwd));
    return names.join(", ") + (paths.size > MOST_NAMED ? ` and ${paths.size - MOST_NAMED} more` : "");
  }

  #say(text: string): void {
    stderr.line(stderr.paint("dim", printable(text)));
  }

  /** Runs the suite once, in lanes that have imported nothing yet. */
  async run(pool: LanePool): Promise<void> {
    const saved = [...this.#saved];
    if (saved.length > 0) this.#say(`\nchanged: ${this.#list(this.#saved)}`);
    if (saved.includes(this.#tree.project.configPath!)) this.#order.forgetSelection();
    this.#saved.clear();
    this.#doubtful.clear();
    this.#blame.endRun();
    this.#hasStarted = false;

    const run = this.#run = new AbortController();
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
  }

  /** Resolves once files have been saved and have come to rest, or the user has stopped the watch. */
  async nextSave(): Promise<void> {
    const { signal } = this.context;
    if (this.#saved.size === 0 && !signal.aborted) {
      const wake = new Promise<void>((resolve) => this.#wake = resolve);
      this.#survey(this.#tree.project);
      if (this.#doubtful.size > 0) {
        this.#say(`${this.#list(this.#doubtful)} changed while tests ran; if that was you, save again`);
      }
      this.#say("watching for changes; Ctrl-C stops");
      await wake;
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
