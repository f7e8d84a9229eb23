import { entryAt, removeTree, unlessMissing } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { suggest } from "../base/suggest.ts";
import { count, quote, shellLine, shellWord } from "../base/text.ts";
import { Capture } from "../process/capture.ts";
import { checkMatcher, mismatch } from "./matcher.ts";
import type { CalledStep, Matcher, Stub } from "./types.ts";

/** Only shell built-ins are used, so that a stub works under any PATH and starts nothing. */
function printCommand(text: string | undefined, redirect: string): string {
  if (!text) return "";
  const format = text.replace(/[\\%]/g, "$&$&").replace(/[\0-]/g, (char) => char === "-" ? "\\055" : "\\000");
  return `printf ${shellWord(format)}${redirect}\n`;
}

/** The fake programs of one test. */
export class Stubs implements Disposable {
  readonly #names = new Set<string>();

  constructor(private readonly folder: string) {}

  install(stubs: Readonly<Record<string, Stub>> | undefined): void {
    for (const [name, stub] of Object.entries(stubs ?? {})) {
      Deno.mkdirSync(`${this.folder}/.calls/${name}`, { recursive: true });
      // A file for each call, claimed with noclobber: calls made side by side cannot mix, however long they are.
      const script = `#!/bin/sh
set -C
call=0
until { true >${shellWord(this.#callsOf(name))}/$call; } 2>/dev/null; do
  [ -e ${shellWord(this.#callsOf(name))}/$call ] || exit 125
  call=$((call + 1))
done
[ $# = 0 ] || printf '%s\\0' "$@" >>${shellWord(this.#callsOf(name))}/$call
${printCommand(stub.stdout, "")}${printCommand(stub.stderr, " >&2")}exit ${stub.rc ?? 0}
`;
      Deno.writeTextFileSync(`${this.folder}/${name}`, script, { mode: 0o755 });
      this.#names.add(name);
    }
  }

  #callsOf(name: string): string {
    return `${this.folder}/.calls/${name}`;
  }

  #readCalls(name: string): string[][] {
    const calls: string[][] = [];
    for (
      let text;
      (text = unlessMissing(() => Deno.readTextFileSync(`${this.#callsOf(name)}/${calls.length}`))) !== undefined;
    ) {
      calls.push(text.split("\0").slice(0, -1));
    }
    return calls;
  }

  /** Runs a `called` step. */
  async check({ called: name, with: wanted, times }: CalledStep): Promise<void> {
    if (!this.#names.has(name) || !entryAt(this.#callsOf(name))) {
      const fix = this.#names.size > 0 ? suggest(name, [...this.#names]) : `declare it under stubs`;
      throw new TestFailure({ kind: "error", summary: `there is no stub named "${name}"`, fix });
    }
    const calls = this.#readCalls(name);
    let matching = 0;
    for (const args of calls) if (wanted === undefined || await fits(args, wanted)) matching++;
    if (times === undefined ? matching > 0 : matching === times) return;
    const filter = wanted === undefined ? "" : ` with ${quote(wanted)}`;
    throw new TestFailure(mismatch(
      `${name} was called ${count(matching, "time")}${filter}`,
      `${times === undefined ? "at least 1 call" : count(times, "call")}${filter}`,
      `${matching} of ${count(calls.length, "call")}`,
      calls.slice(0, 20).map((args) => shellLine([name, ...args])).join("\n"),
    ));
  }

  [Symbol.dispose](): void {
    if (this.#names.size > 0) removeTree(this.folder);
  }
}

async function fits(args: readonly string[], wanted: readonly string[] | Matcher): Promise<boolean> {
  if (Array.isArray(wanted)) return wanted.length === args.length && wanted.every((arg, index) => arg === args[index]);
  return await checkMatcher(wanted as Matcher, Capture.of(args.join(" ")), "arguments") === undefined;
}
