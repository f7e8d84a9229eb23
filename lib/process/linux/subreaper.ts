import { type Family, type ProcessInfo, withDescendants } from "../family.ts";
import { allProcesses, commandOf, hasProcfs } from "./procfs.ts";
import { linux } from "./syscalls.ts";

const SET_CHILD_SUBREAPER = 36;
const NO_HANG = 1;
const PEEK_AT_ANY_CHILD = NO_HANG | 4 | 0x1000000 | 0x40000000; // WEXITED | WNOWAIT | __WALL
const childInfo = new Int32Array(32);

/** Makes orphans below this process its own children, whatever they do to get away. Tells whether that worked. */
export function becomeSubreaper(): boolean {
  return hasProcfs() && linux.prctl(SET_CHILD_SUBREAPER, 1n, 0n, 0n, 0n) === 0;
}

/** One system call that saves reading the process table in the usual case. It collects nothing. */
export function peekAtChildren(): "none" | "running" | "ended" {
  childInfo.fill(0);
  if (linux.waitid(0, 0, childInfo, PEEK_AT_ANY_CHILD) < 0) return "none";
  return childInfo[4] === 0 ? "running" : "ended";
}

/** Collects one ended child. Never any child at all: that would steal the ones that Deno waits for. */
export function reapChild(pid: number): void {
  linux.waitpid(pid, null, NO_HANG);
}

function runningDescendants(): ProcessInfo[] {
  return withDescendants(allProcesses(), (row) => row.parent === Deno.pid).filter((row) => !row.zombie);
}

/** The exact family of a subreaper: no descendant can leave it. */
export class SubreaperFamily implements Family {
  readonly #awaited = new Set<number>();
  #unclaimed = new Set<number>();

  members(): ProcessInfo[] {
    // Reading the table is not atomic, so a process that forks and exits can slip through one reading.
    for (let readings = 0; readings < 3 && peekAtChildren() !== "none"; readings++) {
      const found = runningDescendants();
      if (found.length > 0) return found;
    }
    return [];
  }

  commandOf(pid: number): string[] {
    return commandOf(pid);
  }

  started(pid: number): void {
    this.#awaited.add(pid);
  }

  exited(pid: number): void {
    this.#awaited.delete(pid);
  }

  /** Test code may have children that Deno is about to collect, so only one still there a turn later is an orphan. */
  reap(): void {
    const ended = peekAtChildren() !== "ended"
      ? []
      : allProcesses().filter((row) => row.zombie && row.parent === Deno.pid && !this.#awaited.has(row.pid));
    const earlier = this.#unclaimed;
    this.#unclaimed = new Set();
    for (const { pid } of ended) {
      if (earlier.has(pid)) reapChild(pid);
      else this.#unclaimed.add(pid);
    }
  }
}
