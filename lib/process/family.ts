import { now, sleepSync, waitUntil } from "../base/time.ts";

/** A row of the process table. */
export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** Known only on Linux. */
  session?: number;
  zombie: boolean;
}

/** The processes that descend from this one: the only ones that badguys ever signals. */
export interface Family {
  /** Those that are running now. */
  members(): ProcessInfo[];
  commandOf(pid: number): string[];
  /** Notes a child that this process has just started, as leader of its own process group. */
  started(pid: number): void;
  /** Notes that this child's exit status has been collected. */
  exited(pid: number): void;
  /** Collects adopted orphans that have ended, which would otherwise look alive to `kill -0`. */
  reap(): void;
}

/** How long SIGKILL gets to work. Only a process stuck in the kernel, or another user's, outlasts it. */
const KILL_WAIT_SECONDS = 2;

/** The rows that `isRoot` accepts, and everything below them. */
export function withDescendants<Row extends ProcessInfo>(rows: readonly Row[], isRoot: (row: Row) => boolean): Row[] {
  const children = Map.groupBy(rows, (row) => row.parent);
  const found = new Set(rows.filter(isRoot));
  // A loop over a set also visits what is added on the way.
  for (const row of found) {
    for (const child of children.get(row.pid) ?? []) found.add(child);
  }
  return [...found];
}

/** Sends a signal, and tells whether anything was there to get it. A negative pid is a process group. */
export function signal(pid: number, name: Deno.Signal | 0): boolean {
  try {
    Deno.kill(pid, name);
    return true;
  } catch {
    return false;
  }
}

function killRound(find: () => number[]): boolean {
  const pids = find();
  for (const pid of pids) signal(pid, "SIGKILL");
  return pids.length === 0;
}

/**
 * SIGTERM, the grace period, then SIGKILL until nothing is left. Returns what survived even that.
 * `find` is asked again each round, since a dying process may still fork.
 */
export async function endProcesses(find: () => number[], graceSeconds: number): Promise<number[]> {
  const pids = find();
  if (pids.length === 0) return [];
  for (const pid of pids) signal(pid, "SIGTERM");
  // A stopped process cannot act on SIGTERM.
  for (const pid of pids) signal(pid, "SIGCONT");
  const gone = await waitUntil(graceSeconds, () => find().length === 0) ||
    await waitUntil(KILL_WAIT_SECONDS, () => killRound(find));
  return gone ? [] : find();
}

/** SIGKILL at once, without returning to the event loop. */
export function killProcesses(find: () => number[]): void {
  const deadline = now() + KILL_WAIT_SECONDS;
  while (!killRound(find) && now() < deadline) sleepSync(0.005);
}

/** The pids of a family's running members. */
export function pidsOf(family: Family): number[] {
  return family.members().map((member) => member.pid);
}
