// Choosing among the scripted answers of a stub or a server.
import { count, quote } from "../base/text.ts";
import { Capture } from "../process/capture.ts";
import { passes } from "./matcher.ts";
import type { Stub } from "./scene_types.ts";
import type { Matcher } from "./step_types.ts";

/** Whether some words are exactly those wanted or, joined by spaces, pass a matcher. */
export async function wordsFit(words: readonly string[], wanted: Stub["with"]): Promise<boolean> {
  if (!Array.isArray(wanted)) return await passes(wanted as Matcher | undefined, Capture.of(words.join(" ")));
  return wanted.length === words.length && wanted.every((word, index) => word === words[index]);
}

/** A list of answers, and how often each has been given. */
export class Answers<Answer extends Pick<Stub, "with" | "times">> {
  readonly list: readonly Answer[];
  readonly #given: number[];

  constructor(written: Answer | readonly Answer[]) {
    this.list = [written].flat() as Answer[];
    this.#given = this.list.map(() => 0);
  }

  /** Takes the first answer that fits and is not used up, and returns its place in the list. */
  async take(words: readonly string[]): Promise<number | undefined> {
    for (const [index, { with: wanted, times = Infinity }] of this.list.entries()) {
      if (!await wordsFit(words, wanted) || this.#given[index] >= times) continue;
      this.#given[index]++;
      return index;
    }
    return undefined;
  }

  /** A line for each answer, for the report of a call that none fits. */
  describe(): string {
    return this.list.map(({ with: wanted, times }, index) => {
      const use = times === undefined ? "" : `, given ${this.#given[index]} of ${count(times, "time")}`;
      return `answer ${index + 1}: for ${wanted === undefined ? "anything" : quote(wanted)}${use}`;
    }).join("\n");
  }
}
