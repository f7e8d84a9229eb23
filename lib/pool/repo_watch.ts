import { resolve } from "node:path";
import { hostEnv } from "../base/host_env.ts";
import { now } from "../base/time.ts";
import { changedPaths, changedRepoProblem, type RepoState, repoStateReader } from "../isolation/repo_check.ts";
import { fenceOf, type Job, metaOf, type Outcome, type RunSetup } from "../model/job.ts";

/** A job that starts as another ends can use that one's reading. */
const FRESH_SECONDS = 0.005;
/** What `--update` rewrites, perhaps for a test that runs beside this one. */
const UPDATED = /\.(?:snap|md|t)$/;

/** Stands in for the fence where there is no kernel guard: it tells of changes to the repo after they were made. */
export class RepoWatch {
  readonly #read: () => RepoState;
  #last?: { state: RepoState; at: number };
  #running = 0;
  #started = 0;

  constructor(private readonly setup: RunSetup) {
    this.#read = repoStateReader(setup.repoRoot);
  }

  /** Call it as a job starts. The result adds what has changed since to the job's outcome. */
  begin(job: Job): ((outcome: Outcome) => void) | undefined {
    const { mode } = fenceOf(job, this.setup);
    if (mode === "off" || metaOf(job).makesCommit) return undefined;

    const before = this.#last && now() - this.#last.at < FRESH_SECONDS ? this.#last.state : this.#read();
    const [othersBefore, serial] = [this.#running++, ++this.#started];

    return (outcome) => {
      this.#running--;
      this.#last = { state: this.#read(), at: now() };
      const changed = this.#forbidden(job, before, this.#last.state);
      if (changed.length === 0) return;

      const problem = changedRepoProblem(changed, this.setup.repoRoot, othersBefore === 0 && serial === this.#started);
      (mode === "block" ? outcome.problems : outcome.notedBreaches ??= []).push(problem);
    };
  }

  #forbidden(job: Job, before: RepoState, after: RepoState): string[] {
    const { repoRoot: root, config, updateSnapshots } = this.setup;
    const patchesDir = resolve(root, config.suite.patchesDir);
    const ownsPatches = (metaOf(job).workdir ?? config.suite.workdir) === "repo" && patchesDir !== root;
    const write = [...fenceOf(job, this.setup).write, ...ownsPatches ? [patchesDir] : []];

    const changed = changedPaths(before, after, { write, root, home: hostEnv().HOME ?? "/" });
    return changed.filter((path) => !(updateSnapshots && UPDATED.test(path)));
  }
}
