import { type Family, type ProcessInfo, withDescendants } from "../family.ts";
import { allProcesses, commandOf, hasProcfs, processInfo, watchedPids } from "./procfs.ts";
import { linux } from "./syscalls.ts";

const SET_CHILD_SUBREAPER = 36;
const NO_HANG = 1;
const PEEK_AT_ANY_CHILD = NO_HANG | 4 | 0x1000000 | 0x40000000; // WEXITED | WNOWAIT | __WALL
const PEEK_AT_RUNNING_CHILD = NO_HANG | 2 | 0x1000000 | 0x40000000; // With WSTOPPED instead, zombies do not count.
const FEWEST_READINGS = 3;
const MOST_READINGS = 20;
const childInfo = new Int32Array(32);

/** Makes orphans below this process its own children, whatever they do to get away. Tells whether that worked. */
export function becomeSubreaper(): boolean {
  return hasProcfs() && linux.prctl(SET_CHILD_SUBREAPER, 1n, 0n, 0n, 0n) === 0;
}

/** One system call that often saves reading the process table. It collects nothing. */
function peekAtChildren(): "none" | "running" | "ended" {
  childInfo.fill(0);
  if (linux.waitid(0, 0, childInfo, PEEK_AT_ANY_CHILD) < 0) return "none";
  return childInfo[4] === 0 ? "running" : "ended";
}

/** Collects one ended child. Never any child at all: that would steal the ones that Deno waits for. */
export function reapChild(pid: number): void {
  linux.waitpid(pid, null, NO_HANG);
}

/** Unlike the process table, this is atomic. Below a subreaper, something runs exactly if one of its children does. */
function hasRunningChild(): boolean {
  return linux.waitid(0, 0, childInfo, PEEK_AT_RUNNING_CHILD) === 0;
}

function isStillRunning({ pid }: ProcessInfo): boolean {
  return processInfo(pid)?.zombie === false;
}

/** The exact family of a subreaper: no descendant can leave it. */
export class SubreaperFamily implements Family {
  readonly #awaited = new Set<number>();
  #unclaimed = new Set<number>();

  /** A process that keeps forking and exiting outruns every reading. Its group stands for it, as a negative pid. */
  members(): ProcessInfo[] {
    let rows: ProcessInfo[] = [];
    for (let readings = 0; hasRunningChild(); readings++) {
      // A descendant's group holds only descendants, unless it is still this process's own.
      const groups = new Set(rows.map(({ group }) => group).filter((group) => group !== linux.getpgid(0)));
      if (readings >= MOST_READINGS || (readings >= FEWEST_READINGS && groups.size > 0)) {
        if (groups.size === 0) return rows.slice(-1);
        return [...groups].map((group) => ({ pid: -group, parent: 0, group, zombie: false }));
      }
      rows = withDescendants(allProcesses(), (row) => row.parent === Deno.pid);
      const running = rows.filter((row) => !row.zombie);
      if (running.some(isStillRunning)) return running;
    }
    return [];
  }

  commandOf(pid: number): string[] {
    if (pid > 0) return commandOf(pid);
    return [...commandOf(allProcesses().findLast(({ group }) => group === -pid)?.pid ?? -pid), "(keeps forking)"];
  }

  started(pid: number): void {
    this.#awaited.add(pid);
  }

  exited(pid: number): void {
    this.#awaited.delete(pid);
  }

  /** Test code's own children are for Deno to collect. Old kernels have no pidfd to tell them by, so each gets a turn. */
  reap(): void {
    const ended = peekAtChildren() !== "ended"
      ? []
      : allProcesses().filter((row) => row.zombie && row.parent === Deno.pid && !this.#awaited.has(row.pid));
    const earlier = this.#unclaimed;
    this.#unclaimed = new Set();
    const watched = ended.length > 0 ? watchedPids() : [];
    for (const { pid } of ended) {
      if (watched.includes(pid)) continue;
      if (earlier.has(pid)) reapChild(pid);
      else this.#unclaimed.add(pid);
    }
  }
}
