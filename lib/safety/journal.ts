// What the guards have blocked. It is a file, so that it outlives a lane that is killed.
// A spare file beside it holds room for when the disk is full. If a record cannot be written even so, the spare is
// emptied or removed, which takes no room, and the test fails for that.
import { attempt, entryAt } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";

const MOST_REPORTED = 10;
const SPARE_BYTES = 32 * 1024;
const NEWLINE = 10;

const LOST: Problem = {
  kind: "prohibited",
  summary: "the guards' record was lost, so a prohibited command or a breach may have gone unreported",
  fix: "look for a full TMPDIR, a low ulimit in the test, or a tool that deletes badguys's temporary folder",
};

/** The spare file of a journal. Emptying it says that a record was lost. */
export function spareOf(journal: string): string {
  return `${journal}.spare`;
}

/** Notes a problem from a guard, or at least that there was one. */
export function recordGuardProblem(journal: string, problem: Problem): void {
  // The first line break parts it from a record that was cut short.
  const append = (): void => Deno.writeTextFileSync(journal, `\n${JSON.stringify(problem)}\n`, { append: true });
  const spare = spareOf(journal);
  try {
    append();
  } catch {
    try {
      if (Deno.statSync(spare).size > 1) Deno.truncateSync(spare, 1);
      append();
    } catch {
      attempt(() => Deno.removeSync(spare));
    }
  }
}

function problemsIn(text: string): Problem[] {
  const problems = text.split(/\n+/).flatMap((line) => line && attempt(() => JSON.parse(line) as Problem) || []);
  return [...new Map(problems.map((problem) => [problem.summary, problem])).values()].slice(0, MOST_REPORTED);
}

/** Reads what the guards have noted. */
export class GuardJournal implements Disposable {
  #file: Deno.FsFile;
  /** The journal is never truncated, since a guard may be adding to it at that moment. */
  #takenBytes = 0;

  constructor(private readonly path: string) {
    this.#file = this.#open();
    this.#renewSpare();
  }

  /** What is in the journal of a lane that died. */
  static readAll(path: string): Problem[] {
    const text = attempt(() => Deno.readTextFileSync(path));
    if (text === undefined) return [];
    return [...problemsIn(text), ...attempt(() => entryAt(spareOf(path)))?.size ? [] : [LOST]];
  }

  #open(): Deno.FsFile {
    return Deno.openSync(this.path, { read: true, write: true, create: true });
  }

  #renewSpare(): void {
    using spare = Deno.openSync(spareOf(this.path), { write: true, create: true });
    // A length alone takes no room, so this much works on a full disk.
    spare.truncateSync(1);
    attempt(() => spare.writeSync(new Uint8Array(SPARE_BYTES)));
  }

  /** The distinct problems since the last call. */
  take(): Problem[] {
    const { size, nlink } = this.#file.statSync();
    const problems = size > this.#takenBytes ? this.#takeUpTo(size) : [];

    const spareBytes = attempt(() => entryAt(spareOf(this.path)))?.size ?? 0;
    if (spareBytes < SPARE_BYTES) attempt(() => this.#renewSpare());
    if (nlink === 0) attempt(() => this.#reopen());
    return spareBytes === 0 || nlink === 0 ? [...problems, LOST] : problems;
  }

  #reopen(): void {
    const file = this.#open();
    this.#file.close();
    this.#file = file;
    this.#takenBytes = 0;
  }

  #takeUpTo(size: number): Problem[] {
    const bytes = new Uint8Array(size - this.#takenBytes);
    this.#file.seekSync(this.#takenBytes, Deno.SeekMode.Start);
    const read = this.#file.readSync(bytes) ?? 0;
    const whole = bytes.subarray(0, bytes.subarray(0, read).lastIndexOf(NEWLINE) + 1);
    const problems = problemsIn(new TextDecoder().decode(whole));

    // Blanked, so that a later test is not charged with these if its lane dies.
    this.#file.seekSync(this.#takenBytes, Deno.SeekMode.Start);
    attempt(() => this.#file.writeSync(whole.fill(NEWLINE)));
    this.#takenBytes += whole.length;
    return problems;
  }

  [Symbol.dispose](): void {
    this.#file.close();
  }
}
