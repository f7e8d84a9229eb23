// Whether tests were running when a file changed. News of a change can come late on a busy machine, so this goes by
// the file's own time. All times are those of `Date.now()`.

/** What was going on: no test, tests in their own folders, or one that is free to change the repo. */
export type WatchPeriod = "idle" | "scratch" | "repo";

/** The clock that stamps files lags behind by up to one tick of the kernel. */
export const CLOCK_TICK_MS = 20;
/** A file system's clock may also be wrong, as in a container's mount. That must not hide saves for long. */
const LATEST_NEWS_MS = 5000;

/** Follows the runs of a watch. */
export class Activity {
  readonly #runningInRepo = new Set<string>();
  #isTesting = false;
  #runStartedAt = 0;
  #runEndedAt = -Infinity;
  #inRepoEndedAt = -Infinity;

  constructor(private readonly now: () => number = Date.now) {}

  /** Whether a test that is free to change the repo is running. */
  get isInRepo(): boolean {
    return this.#runningInRepo.size > 0;
  }

  runStarted(): void {
    this.#runStartedAt = this.now();
  }

  testStarted(name: string, isInRepo: boolean): void {
    this.#isTesting = true;
    if (isInRepo) this.#runningInRepo.add(name);
  }

  testEnded(name: string): void {
    if (this.#runningInRepo.delete(name)) this.#inRepoEndedAt = this.now();
  }

  runEnded(): void {
    for (const name of this.#runningInRepo) this.testEnded(name);
    if (this.#isTesting) this.#runEndedAt = this.now();
    this.#isTesting = false;
  }

  /** The period in which a file changed. In doubt it is the busier one. */
  periodOf(changedAt: number): WatchPeriod {
    const wasBefore = (end: number): boolean => changedAt <= end && this.now() - end < LATEST_NEWS_MS;
    if (this.isInRepo || wasBefore(this.#inRepoEndedAt)) return "repo";
    return this.#isTesting || wasBefore(this.#runEndedAt) ? "scratch" : "idle";
  }

  /** When news was lost, the time from which changes must be looked for. */
  unseenSince(): number {
    const isLongOver = this.#runEndedAt > this.#runStartedAt && this.now() - this.#runEndedAt >= LATEST_NEWS_MS;
    return isLongOver ? this.#runEndedAt + 1 : this.#runStartedAt - CLOCK_TICK_MS;
  }
}
