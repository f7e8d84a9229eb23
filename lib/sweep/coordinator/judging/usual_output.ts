import type { SweptRun } from "../../swept_run.ts";

type Output = Pick<SweptRun, "stdout" | "stderr">;

/** A time of day, or seconds since 1970. Clean runs that fall in one second agree on these by chance. */
const CLOCK = /\d\d:\d\d|\d{10}/;

const COMPLAINT = /warn|error|fail|cannot|can't|could ?n[o']t|unable|denied|no space/i;

/** Text without its times, pids and other words that hold a digit. */
function shapeOf(text: string): string {
  return text.replace(/\w+/g, (word) => /\d/.test(word) ? "0" : word);
}

/** What a command prints when nothing is wrong, and which therefore explains no failure. */
export class UsualOutput {
  readonly #lines: ReadonlySet<string>;
  /** Of the lines that change from run to run. */
  readonly #shapes: ReadonlySet<string>;
  readonly #stdouts: readonly string[];

  constructor(runs: readonly Output[]) {
    const lines = runs.map(({ stdout, stderr }) => new Set(`${stdout}\n${stderr}`.split("\n")));
    this.#lines = lines.reduce((all, own) => all.union(own));
    const changing = [...this.#lines].filter((line) => CLOCK.test(line) || lines.some((own) => !own.has(line)));
    this.#shapes = new Set(changing.map(shapeOf));
    this.#stdouts = runs.map(({ stdout }) => stdout);
  }

  /** Whether stdout may hold a message: it is not just cut short, and clean runs agree on its words. */
  #mayExplain(stdout: string): boolean {
    const [usual, ...others] = this.#stdouts;
    if (others.every((other) => other === usual)) return !usual.startsWith(stdout);
    const shape = shapeOf(usual);
    return others.every((other) => shapeOf(other) === shape) && !shape.startsWith(shapeOf(stdout));
  }

  #unusualLines(text: string): string[] {
    return text.split("\n")
      .filter((line) => line.trim() !== "" && !this.#lines.has(line) && !this.#shapes.has(shapeOf(line)));
  }

  /** Whether a run printed a line that a clean run does not. */
  hasMessage({ stdout, stderr }: Output): boolean {
    return this.#unusualLines(`${stderr}\n${this.#mayExplain(stdout) ? stdout : ""}`).length > 0;
  }

  /** Whether a run that succeeded said that something was wrong. A wrong result on stdout is no warning. */
  hasWarning({ stdout, stderr }: Output): boolean {
    return this.#unusualLines(stderr).length > 0 || this.#unusualLines(stdout).some((line) => COMPLAINT.test(line));
  }
}
