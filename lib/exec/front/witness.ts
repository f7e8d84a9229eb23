import { attempt } from "../../base/files.ts";
import { ownChildren } from "../../pool/spawn.ts";
import { isStopped } from "../posix.ts";

/** It names each signal that it gets, and answers each line with an empty one. A signal makes `read` fail too. */
const SCRIPT = `for name; do trap "echo SIG$name; again=1" "$name"; done
while again=; read -r _ && echo || [ "$again" ]; do :; done`;

/**
 * An idle shell in this process group, which tells a signal to the group from one to badguys alone.
 * The command has had the first kind already. Passed on, one Ctrl-C would reach it as two.
 */
export class Witness implements AsyncDisposable {
  readonly #shell: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #output: ReadableStreamDefaultReader<string>;
  readonly #seen = new Set<string>();

  constructor(signals: readonly Deno.Signal[]) {
    this.#shell = new Deno.Command("/bin/sh", {
      args: ["-c", SCRIPT, "badguys-witness", ...signals.map((name) => name.slice("SIG".length))],
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    ownChildren.add(this.#shell.pid);
    this.#input = this.#shell.stdin.getWriter();
    this.#output = this.#shell.stdout.pipeThrough(new TextDecoderStream()).getReader();
  }

  /** Whether it got this signal too. Ask about one at a time. */
  async saw(signal: Deno.Signal): Promise<boolean> {
    await this.catchUp();
    return this.#seen.delete(signal);
  }

  /** Takes note of the signals that it has had so far. */
  async catchUp(): Promise<void> {
    // Only if need be, since SIGCONT discards a SIGTSTP that has not been handled yet.
    if (isStopped(this.#shell.pid)) attempt(() => this.#shell.kill("SIGCONT"));
    await this.#input.write(new TextEncoder().encode("\n")).catch(() => {});

    let text = "";
    while (!/^\n/m.test(text)) {
      const { value } = await this.#output.read();
      if (value === undefined) break;
      text += value;
    }

    for (const name of text.split("\n")) this.#seen.add(name);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    attempt(() => this.#shell.kill("SIGKILL"));
    await this.#shell.status;
  }
}
