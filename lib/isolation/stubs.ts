import { entryAt, removeTree, unlessMissing } from "../base/files.ts";
import { shellWord } from "../base/text.ts";
import type { Scene } from "../model/scene_types.ts";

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

  install(stubs: Scene["stubs"]): void {
    for (const [name, answers] of Object.entries(stubs ?? {})) {
      const [stub] = [answers].flat();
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

  /** The names of the stubs that are installed. */
  get names(): string[] {
    return [...this.#names];
  }

  /** The arguments of each call so far, oldest first. Undefined if there is no such stub. */
  calls(name: string): string[][] | undefined {
    if (!this.#names.has(name) || !entryAt(this.#callsOf(name))) return undefined;

    const calls: string[][] = [];
    for (
      let text;
      (text = unlessMissing(() => Deno.readTextFileSync(`${this.#callsOf(name)}/${calls.length}`))) !== undefined;
    ) {
      calls.push(text.split("\0").slice(0, -1));
    }
    return calls;
  }

  [Symbol.dispose](): void {
    if (this.#names.size > 0) removeTree(this.folder);
  }
}
