import type { EntryState } from "../../../isolation/folder_state.ts";
import type { SweptRun } from "../../swept_run.ts";

/** The whole contents that clean runs save on their way to the result. A tool that stops at one has lost nothing. */
export class Saves {
  readonly #contents = new Set<string>();
  /** Of the saves that differ between clean runs, as when they hold the time. Only their size can be compared. */
  readonly #sizes: ReadonlySet<string>;

  constructor(runs: readonly Pick<SweptRun, "saves" | "changes">[]) {
    const contents = runs.map(({ saves }) => new Set(saves.map(([path, content]) => `${path}\0${content}`)));
    for (const own of contents) own.forEach((key) => this.#contents.add(key));

    const varyingSizes = runs.map(({ saves, changes }) => {
      // The old content varies too if earlier steps make it. But each run knows its own, so its size excuses nothing.
      const old = new Map(changes.map(([path, { before }]) => [path, before?.content]));
      const varying = saves.filter(([path, content]) =>
        content !== old.get(path) && contents.some((own) => !own.has(`${path}\0${content}`))
      );
      return new Set(varying.map(([path, , size]) => `${path}\0${size}`));
    });
    this.#sizes = varyingSizes.reduce((all, own) => all.intersection(own));
  }

  /** The files that have a save of which only the size is known. */
  get varyingPaths(): string[] {
    return [...new Set([...this.#sizes].map((key) => key.split("\0")[0]))];
  }

  /** Whether a file is as a clean run saves it at some time. */
  has(path: string, { type, content, size }: EntryState): boolean {
    return this.#contents.has(`${path}\0${content}`) || (type === "file" && this.#sizes.has(`${path}\0${size}`));
  }
}
