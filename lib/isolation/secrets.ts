import { hostEnv } from "../base/host_env.ts";
import type { Problem } from "../base/problem.ts";
import { escapeRegExp } from "../base/text.ts";

/** Masking `1` or `yes` wherever it stands would garble a log and protect nothing. */
const SHORTEST_MASKED = 4;
/** The mark that reports put where they have cut a text: `…`, perhaps with the size of the whole output. */
const CUT = /(…(?: \(\d+ bytes in all\)\n(?:\| )?)?)/;

/** A short word or number, such as `true`, `root` or `8080`, which any output may hold by chance. */
const COMMON_VALUE = /^(?:[A-Z]?[a-z]{1,12}|\d{1,5})$/;
const SECRET_NAME = /TOKEN|KEY|SECRET|PASS|PW|PIN|CRED|AUTH|PRIVATE|COOKIE|SESSION|OTP/i;
const REFERENCE = /\$\{(\w+)\}/g;

/** The values of the host variables that a test can see. They are shown as `${NAME}`. */
export class Secrets {
  readonly #names = new Map<string, string>();
  /** Every variable, also one that is unset here, and its value. */
  readonly #values = new Map<string, string>();
  #finder?: RegExp;

  constructor(names: readonly string[]) {
    this.add(names);
  }

  add(names: readonly string[]): void {
    if (names.length === 0) return;
    const host = hostEnv();
    for (const name of names) {
      const value = host[name] ?? "";
      this.#values.set(name, value);
      // Reports quote values, and diffs put a sign before each line.
      const forms = [value, JSON.stringify(value).slice(1, -1), value.replaceAll("'", `'\\''`), ...value.split("\n")];
      for (const form of forms) if (form.length >= SHORTEST_MASKED) this.#names.set(form, name);
    }
    const longestFirst = [...this.#names.keys()].sort((left, right) => right.length - left.length);
    if (longestFirst.length > 0) this.#finder = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  }

  hide(text: string): string {
    return this.#finder ? text.replace(this.#finder, (value) => `\${${this.#names.get(value)}}`) : text;
  }

  /**
   * For output that is stored or compared. A common value stays, or constant output would differ between machines.
   * A literal `${NAME}` is spelled `\x24{NAME}`, or it could pass for the value.
   */
  hideInOutput(text: string): string {
    if (this.#values.size === 0) return text;
    const escape = (whole: string, name: string): string => this.#values.has(name) ? `\\x24{${name}}` : whole;
    return this.#hideUncommon(text.replace(REFERENCE, escape));
  }

  /** Stored output as `hideInOutput` would give it here, where each `${NAME}` stands for this machine's value. */
  restate(stored: string): string {
    if (this.#values.size === 0) return stored;
    const expand = (whole: string, name: string): string => {
      const value = this.#values.get(name);
      return value && !/[\x00-\x1f]/.test(value) ? value : whole;
    };
    return this.#hideUncommon(stored.replace(REFERENCE, expand));
  }

  #hideUncommon(text: string): string {
    if (!this.#finder) return text;
    return text.replace(this.#finder, (value) => {
      const name = this.#names.get(value)!;
      return COMMON_VALUE.test(value) && !SECRET_NAME.test(name) ? value : `\${${name}}`;
    });
  }

  /** How many characters at the end of some text could be the start of a value. */
  openEnd(text: string): number {
    let longest = 0;
    for (const value of this.#names.keys()) {
      for (let length = Math.min(value.length - 1, text.length); length > longest; length--) {
        if (text[text.length - length] === value[0] && text.endsWith(value.slice(0, length))) longest = length;
      }
    }
    return longest;
  }

  /** How many characters at the start of some text could be the end of a value, or its middle. */
  #openStart(text: string): number {
    let longest = 0;
    for (const value of this.#names.keys()) {
      if (value.includes(text)) return text.length;
      for (let length = Math.min(value.length - 1, text.length); length > longest; length--) {
        if (text[length - 1] === value.at(-1) && text.startsWith(value.slice(-length))) longest = length;
      }
    }
    return longest;
  }

  /** Hides values also where a cut, which `…` marks, goes through one. */
  hideInExcerpt(text: string): string {
    if (!this.#finder) return text;
    const worthHiding = (length: number): number => length < SHORTEST_MASKED ? 0 : length;
    const parts = this.hide(text).split(CUT);
    // The cuts themselves are at the odd places.
    return parts.map((part, index) => {
      if (index % 2 === 1) return part;
      const rest = index === 0 ? part : part.slice(worthHiding(this.#openStart(part)));
      return index === parts.length - 1 ? rest : rest.slice(0, rest.length - worthHiding(this.openEnd(rest)));
    }).join("");
  }

  /** A problem without values. */
  hideIn(problem: Problem): Problem {
    if (!this.#finder) return problem;
    const fields = Object.entries(problem)
      .map(([key, text]) => [key, typeof text === "string" && key !== "kind" ? this.hideInExcerpt(text) : text]);
    return Object.fromEntries(fields) as Problem;
  }
}
