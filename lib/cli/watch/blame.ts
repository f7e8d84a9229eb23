// The system does not say who changed a file. This tells the user's saves from what tests write, by when they happen.

/** What is known of a changed file. */
interface ChangedFile {
  path: string;
  /** A test, a helper in the tests folder, or the config. */
  isOfSuite: boolean;
  isTracked: boolean;
}

/** A file that changes in this many runs in a row is written by them, whatever it is. */
const LONGEST_STREAK = { fenced: 50, edited: 6, other: 1 };

/** The tests that were running when a file changed: kept out of the repo by the fence, in scratch, or in the repo. */
type Suspects = "fenced" | "scratch" | "repo";

/** Decides which changes start a new run. */
export class Blame {
  /** Changed while no test was running, so surely by the user. */
  readonly #edited = new Set<string>();
  /** For each file that changed in the last run, in how many runs in a row it has. */
  #streaks = new Map<string, number>();
  #thisRun = new Set<string>();

  /** Notes a change while no test is running. */
  savedWhileIdle(path: string): void {
    this.#edited.add(path);
    // Tests may write it as well, which must not start over with each save.
    if (this.#streaks.get(path)! <= LONGEST_STREAK.edited) this.#streaks.delete(path);
  }

  /** Whether a change during a run is the user's. */
  isSave({ path, isOfSuite, isTracked }: ChangedFile, suspects: Suspects): boolean {
    this.#thisRun.add(path);
    const streak = this.#streaks.get(path) ?? 0;
    const isEdited = isOfSuite || this.#edited.has(path);
    // In a slow suite every save falls into a run, and makes a streak.
    if (suspects === "fenced" && (isEdited || isTracked)) return streak < LONGEST_STREAK.fenced;
    if (isEdited) return streak < LONGEST_STREAK.edited;
    return isTracked && suspects === "scratch" && streak < LONGEST_STREAK.other;
  }

  /** Call this between runs. */
  endRun(): void {
    this.#streaks = new Map([...this.#thisRun].map((path) => [path, (this.#streaks.get(path) ?? 0) + 1]));
    this.#thisRun = new Set();
  }
}
