import { mark, markOf } from "../marks.ts";

/** The test that a process works for. */
export interface Label {
  name: string;
  /** False for a process that goes on to start tests with names of their own. */
  isFinal: boolean;
}

/** Keeps the test that a process works for in its mark, so that everything that it starts has the same. */
export class Labels {
  /** By number. 0 stands for no test. */
  readonly #labels: (Label | undefined)[] = [undefined];
  readonly #numbers = new Map<string, number>();

  of(pid: number): Label | undefined {
    return this.#labels[markOf(pid) ?? 0];
  }

  set(pid: number, label: Label): void {
    const key = `${label.isFinal} ${label.name}`;
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#labels.push(label) - 1);
    mark(pid, this.#numbers.get(key)!);
  }
}
