import { finishesWithin } from "../base/time.ts";
import { Capture } from "./capture.ts";
import { spawnByName, statusOf } from "./child.ts";
import { endProcesses, type Family, signal, withDescendants } from "./family.ts";
import type { Terminal } from "./io/terminal.ts";
import { wiredArgv, type Wiring } from "./wiring.ts";

const FIRST_READ_BYTES = 2048;
const PIPE_BYTES = 65536;
const GATHER_SECONDS = 0.02;

/** How a process ended. Exactly one of the two is not null. */
export interface Exit {
  code: number | null;
  signal: Deno.Signal | null;
}

/** The name of an output stream. */
export type StreamName = "stdout" | "stderr";

/** What is the same for all the commands of one test. */
export interface CommandSettings {
  family: Family;
  killGraceSeconds: number;
  /** How long after a command's exit its pipes are waited for: something it left behind may hold them open. */
  pipeGraceSeconds: number;
  /** Makes each command lead a process group. It is slow, and not needed under the kernel guard, which does the same. */
  detached: boolean;
  spillFolder?: string;
}

/** One command to start. */
export interface CommandSpec {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string>;
  /** Whether stdin is a pipe for `write`. Otherwise it is empty. */
  pipeStdin: boolean;
  wiring?: Wiring;
  /** Leaves its first output in the pipe for a moment, so that many small writes are read as one. */
  gathersOutput?: boolean;
  /** Sees output as it arrives, then an empty chunk. It must not keep a chunk. False drops the output. */
  onOutput?(stream: StreamName, chunk: Uint8Array): boolean;
}

/** `exit code 1`, or `killed by SIGTERM`. */
export function describeExit(exit: Exit): string {
  return exit.signal ? `killed by ${exit.signal}` : `exit code ${exit.code}`;
}

/** A running or finished command, with its output. */
export class Command implements Disposable {
  readonly argv: readonly string[];
  readonly pid: number;
  readonly stdout: Capture;
  readonly stderr: Capture;
  /** If it has one, `stdout` holds what it showed. */
  readonly terminal?: Terminal;
  readonly exited: Promise<Exit>;
  /** Undefined while it runs. */
  exit?: Exit;
  /** Called whenever stdout has grown. */
  onStdout?: () => void;
  readonly #drained: Promise<unknown>;
  readonly #readers = new Set<ReadableStreamBYOBReader>();
  readonly #stdin?: WritableStreamDefaultWriter<Uint8Array>;
  #ending?: Promise<void>;

  /** Throws what the system says if the command cannot start. */
  constructor(private readonly spec: CommandSpec, private readonly settings: CommandSettings) {
    const terminal = spec.wiring?.terminal;
    const argv = spec.wiring ? wiredArgv(spec.argv, spec.env, spec.wiring, spec.pipeStdin) : spec.argv;
    const child = spawnByName(argv, {
      cwd: spec.cwd,
      env: spec.env,
      clearEnv: true,
      stdin: spec.pipeStdin ? "piped" : "null",
      stdout: terminal ? "null" : "piped",
      stderr: "piped",
      // Only the leader of a session can get a terminal.
      detached: settings.detached || terminal !== undefined,
    });

    this.argv = spec.argv;
    this.terminal = terminal;
    this.pid = child.pid;
    settings.family.started(child.pid);
    this.stdout = new Capture(settings.spillFolder);
    this.stderr = new Capture(settings.spillFolder);
    this.#stdin = spec.pipeStdin ? child.stdin.getWriter() : undefined;
    this.exited = statusOf(child).then(({ code, signal }) => {
      settings.family.exited(this.pid);
      terminal?.release();
      this.exit = { code: signal ? null : code, signal };
      return this.exit;
    });

    const gathered = spec.gathersOutput ? finishesWithin(GATHER_SECONDS, this.exited).catch(ignore) : undefined;
    this.#drained = Promise.all([
      this.#drain("stdout", terminal?.output ?? child.stdout, gathered),
      this.#drain("stderr", child.stderr, gathered),
    ]);
  }

  async #drain(name: StreamName, stream: ReadableStream<Uint8Array>, from?: Promise<unknown>): Promise<void> {
    const reader = stream.getReader({ mode: "byob" });
    this.#readers.add(reader);
    if (from) await from;
    // One buffer, read into again and again: a new one for each chunk would outrun the garbage collector.
    let buffer = new ArrayBuffer(FIRST_READ_BYTES);
    while (true) {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (done) break;
      buffer = value.length === FIRST_READ_BYTES ? new ArrayBuffer(PIPE_BYTES) : value.buffer;
      if (this.spec.onOutput?.(name, value) ?? true) this[name].append(value);
      if (name === "stdout") this.onStdout?.();
    }
    this.#readers.delete(reader);
    if (this[name].size > 0) this.spec.onOutput?.(name, new Uint8Array());
  }

  /** Whether both output pipes have closed. */
  get isDrained(): boolean {
    return this.#readers.size === 0;
  }

  /** Writes to its stdin without waiting. A command may well exit unread, so a closed pipe is no error. */
  write(data: string | Uint8Array): void {
    if (data.length > 0) {
      this.#stdin?.write(typeof data === "string" ? new TextEncoder().encode(data) : data).catch(ignore);
    }
  }

  /** Ends its stdin, after what was written. */
  closeStdin(): void {
    this.#stdin?.close().catch(ignore);
  }

  /** Signals the command itself, not what it started. */
  signal(name: Deno.Signal): void {
    if (!this.exit) signal(this.pid, name);
  }

  /** Waits for the exit and the output. If time runs out, it ends the command's tree and returns undefined. */
  async finish(timeoutSeconds?: number): Promise<Exit | undefined> {
    const inTime = await finishesWithin(timeoutSeconds, this.exited);
    if (!inTime) await this.end();
    else if (!this.isDrained) await finishesWithin(this.settings.pipeGraceSeconds, this.#drained);
    return inTime ? this.exit : undefined;
  }

  /** Ends the command, its process group and all below them. */
  end(): Promise<void> {
    return this.#ending ??= this.#endTree();
  }

  async #endTree(): Promise<void> {
    // Remembered, because a process that left the group has no other link to it once its parent is dead.
    const seen = new Set(this.exit ? [] : [this.pid]);
    await endProcesses(() => {
      const tree = withDescendants(
        this.settings.family.members(),
        (row) => row.group === this.pid || seen.has(row.pid),
      );
      for (const { pid } of tree) seen.add(pid);
      return tree.map(({ pid }) => pid);
    }, this.settings.killGraceSeconds);
    await finishesWithin(0.2, Promise.all([this.exited, this.#drained]));
  }

  /** Closes its pipes. Until then they are drained, so that a leaked writer lives to be reported. */
  [Symbol.dispose](): void {
    for (const reader of this.#readers) reader.cancel().catch(ignore);
    this.terminal?.close();
    this.#stdin?.abort().catch(ignore);
    this.stdout[Symbol.dispose]();
    this.stderr[Symbol.dispose]();
  }
}

function ignore(): void {}
