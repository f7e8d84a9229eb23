import { attempt, entryAt, isFolder } from "../../base/files.ts";
import type { Problem } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import { describeErrno, NOT_A_BINARY, posix } from "../posix.ts";
import type { Orders } from "../protocol.ts";
import type { StartRequest } from "./starter.ts";

const CONTINUED = Deno.build.os === "darwin" ? 0x10 : 8;
const ANY_CHANGE = 1 | 2 | CONTINUED; // WNOHANG | WUNTRACED | WCONTINUED

/** The exit codes that a shell gives to a command that it cannot start. */
export const CANNOT_START = { notFound: 127, other: 126 } as const;

/** The wrapped command, as its parent sees it. */
export class WrappedCommand {
  /** Set once it has ended. */
  exit?: { code: number; signal?: number };
  /** The error number, if it could not start. */
  startError?: number;
  readonly #cell = new Int32Array(new SharedArrayBuffer(4));
  readonly #status = new Int32Array(1);

  /** Starts it. `onChange` gets the signal that stopped it, or undefined when it goes on. */
  constructor(
    starter: Worker,
    path: string,
    { argv, ignoredSignals }: Orders,
    private readonly onChange: (stop?: number) => void,
  ) {
    starter.postMessage({ type: "start", path, argv, ignoredSignals, cell: this.#cell } satisfies StartRequest);
  }

  /** Its pid, while it runs. */
  get pid(): number | undefined {
    const pid = Atomics.load(this.#cell, 0);
    return pid > 0 && !this.exit ? pid : undefined;
  }

  /** Whether it has ended, or could not start. */
  get isOver(): boolean {
    return this.exit !== undefined || this.startError !== undefined;
  }

  /** Takes note of what has become of it, and collects adopted orphans that have ended. */
  update(): void {
    const own = Atomics.load(this.#cell, 0);
    if (own < 0) this.startError = -own;
    if (own <= 0) return;

    for (let pid; (pid = posix.waitpid(-1, this.#status, ANY_CHANGE)) > 0;) {
      if (pid === own && !this.exit) this.#note(this.#status[0]);
    }
  }

  #note(status: number): void {
    const signal = status & 0x7f;
    const detail = (status >> 8) & 0xff;
    const hasResumed = Deno.build.os === "darwin" ? status === 0x137f : status === 0xffff;

    if (hasResumed) this.onChange();
    else if (signal === 0x7f) this.onChange(detail);
    else this.exit = signal === 0 ? { code: detail } : { code: 128 + signal, signal };
  }
}

/** Why a command did not start. `path` is absent if PATH has no such program. */
export function startProblem(name: string, path: string | undefined, errno: number): Problem {
  const problem = (reason: string, fix: string): Problem => ({
    kind: "spawn_error",
    summary: `${shellWord(name)} cannot start: ${reason}`,
    details: "Nothing ran, so nothing was checked and nothing was changed.",
    fix,
  });

  if (path === undefined || !attempt(() => entryAt(path))) {
    const reason = path === undefined ? "not found on PATH" : "no such file";
    if (/^\w+=/.test(name)) return problem(reason, "set variables in front of badguys, or write -- env NAME=value ...");
    if (/\s/.test(name)) return problem(reason, `no shell is involved: write -- sh -c ${shellWord(name)}`);
    return problem(reason, "install or build it, or correct its name");
  }
  if (isFolder(path)) return problem("it is a folder", "put the test runner in front of it");
  if (errno === NOT_A_BINARY) return problem(describeErrno(errno), "check that it was built for this machine");
  return problem(describeErrno(errno), "check that the file is executable (chmod +x) and that its #! line is right");
}
