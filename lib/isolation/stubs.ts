import { reasonOf } from "../base/errors.ts";
import { entriesOf, entryAt, removeTree, unlessMissing } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { clip, shellLine } from "../base/text.ts";
import { Answers } from "../model/answers.ts";
import type { Scene, Stub } from "../model/scene_types.ts";
import { needsChoice, STUB_FILES, stubScript } from "./stubs/script.ts";
import { Switchboard } from "./stubs/switchboard.ts";

/** One call of a stub. */
export interface StubCall {
  args: string[];
  /** The file with what it read, which is there only if its answer reads stdin. */
  stdinFile: string;
}

const LOST_CALL: Problem = {
  kind: "error",
  summary: "a stub could not record a call, so its calls cannot be checked",
  fix: "make room in TMPDIR, and do not limit the size or number of files for a command that calls a stub",
};

/** The fake programs of one test. */
export class Stubs implements Disposable {
  readonly #answers = new Map<string, Answers<Stub>>();
  /** For each stub, the number of the first call that counts. */
  readonly #firstCalls = new Map<string, number>();
  #switchboard?: Switchboard;

  constructor(private readonly folder: string, private readonly onProblem: (problem: Problem) => void) {}

  /** Adds stubs. One that is there already gets the new answers, and keeps its calls. */
  install(stubs: Scene["stubs"]): void {
    for (const [name, written] of Object.entries(stubs ?? {})) {
      const answers = new Answers(written);
      if (!this.#answers.has(name)) {
        Deno.mkdirSync(this.#callsOf(name), { recursive: true });
        Deno.writeTextFileSync(`${this.#callsOf(name)}/${STUB_FILES.recent}`, "0\n");
      }
      if (this.#answers.size === 0) Deno.writeTextFileSync(`${this.folder}/${STUB_FILES.intact}`, "yes");
      if (needsChoice(answers.list)) {
        this.#switchboard ??= new Switchboard(this.folder, (stub, call) => this.#choose(stub, call));
      }

      // A new file, since a call that is under way still reads the old one.
      const draft = `${this.folder}/.draft`;
      Deno.writeTextFileSync(draft, stubScript(this.folder, name, answers.list), { mode: 0o755 });
      Deno.renameSync(draft, `${this.folder}/${name}`);
      this.#answers.set(name, answers);
    }
  }

  #callsOf(name: string): string {
    return `${this.folder}/${STUB_FILES.calls}/${name}`;
  }

  #argsOf(name: string, call: string | number): string[] {
    return Deno.readTextFileSync(`${this.#callsOf(name)}/${call}`).split("\0").slice(0, -1);
  }

  async #choose(name: string, call: string): Promise<void> {
    try {
      const answers = this.#answers.get(name)!;
      const args = this.#argsOf(name, call);
      const index = await answers.take(args);
      if (index === undefined) {
        this.onProblem({
          kind: "assertion",
          summary: `no answer of the stub fits the call ${clip(shellLine([name, ...args]), 500)}`,
          details: answers.describe(),
          fix: "if the call is right, add an answer for it; { passthrough = true } runs the real program",
        });
      }
      Deno.writeTextFileSync(`${this.#callsOf(name)}/${call}.answer`, `${index ?? "none"}\n`);
    } catch (error) {
      this.onProblem({ ...LOST_CALL, summary: `the stub ${name} could not be answered: ${reasonOf(error)}` });
    }
  }

  /** The names of the stubs that are installed. */
  get names(): string[] {
    return [...this.#answers.keys()];
  }

  /** The stubs that were given a pipe, and exited without reading it. */
  get withUnreadInput(): string[] {
    return this.names.filter((name) => entryAt(`${this.#callsOf(name)}/${STUB_FILES.unread}`));
  }

  /** Whether any answer of a stub reads its input. */
  readsStdin(name: string): boolean {
    return this.#answers.get(name)?.list.some((answer) => answer.readsStdin) ?? false;
  }

  #numbersOf(name: string): number[] {
    const numbers = entriesOf(this.#callsOf(name)).map((entry) => Number(entry.name)).filter(Number.isInteger);
    return numbers.sort((left, right) => left - right);
  }

  /** The calls so far no longer count. Their files stay, since a call may still be under way. */
  forgetCalls(): void {
    for (const name of this.names) this.#firstCalls.set(name, (this.#numbersOf(name).at(-1) ?? -1) + 1);
  }

  /** The calls that count, oldest first. Undefined if there is no such stub. */
  calls(name: string): StubCall[] | undefined {
    const folder = this.#callsOf(name);
    if (!this.#answers.has(name) || !entryAt(folder)) return undefined;

    return this.#numbersOf(name).filter((call) => call >= (this.#firstCalls.get(name) ?? 0))
      .map((call) => ({ args: this.#argsOf(name, call), stdinFile: `${folder}/${call}.stdin` }));
  }

  /** Stops answering, once nothing is left to call a stub. A call that went unrecorded fails the test. */
  close(): void {
    this.#switchboard?.close();
    if (this.#answers.size === 0) return;
    if (!unlessMissing(() => Deno.statSync(`${this.folder}/${STUB_FILES.intact}`).size)) this.onProblem(LOST_CALL);
  }

  [Symbol.dispose](): void {
    this.#switchboard?.close();
    if (this.#answers.size > 0) removeTree(this.folder);
  }
}
