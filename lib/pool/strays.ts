import { dirname } from "node:path";
import { LANE_VARIABLE } from "../model/protocol.ts";
import { type ProcessInfo, signal, withDescendants } from "../process/family.ts";
import { allProcesses, childPids, commandOf, hasProcfs, processInfo, readProcFile } from "../process/linux/procfs.ts";
import { becomeSubreaper, reapChild } from "../process/linux/subreaper.ts";
import { type PsRow, readPs } from "../process/ps_family.ts";
import { describeProcess } from "../safety/violations.ts";
import { ownChildren } from "./spawn.ts";

let isAdopting = false;

/**
 * Makes this process the parent of whatever a dying lane leaves behind.
 * It does not if it already has other children (as after a shell's `exec`), or is a container's first process:
 * their orphans would come here too, and be taken for a test's.
 */
export function adoptOrphans(): void {
  isAdopting = Deno.pid !== 1 && hasProcfs() && childPids().every((pid) => ownChildren.has(pid)) && becomeSubreaper();
}

/**
 * Finds the groups of processes that keep forking and exiting. Each is gone before the process table can show it, but
 * leaves a zombie. So a group counts if a zombie came from it, it still exists, and the table shows no member.
 */
function forkingGroups(collected: readonly ProcessInfo[], table: readonly ProcessInfo[]): number[] {
  if (collected.length === 0) return [];
  // A lane's processes cannot join a group of this session, and the user's own processes may be in one.
  const ownSession = processInfo(Deno.pid)?.session;
  const groups = new Set(collected.filter(({ session }) => session !== ownSession).map(({ group }) => group));
  return [...groups].filter((group) =>
    group > 1 && signal(-group, 0) && !table.some((row) => row.group === group && isAccountedFor(row))
  );
}

/** Whether a process explains why its group exists: it still runs, or is a lane that Deno has yet to collect. */
function isAccountedFor({ pid, zombie }: ProcessInfo): boolean {
  return ownChildren.has(pid) || (!zombie && processInfo(pid)?.zombie === false);
}

/** The processes of one lane as seen from outside, which is the only way once it is stuck or dead. */
export class LaneProcesses {
  #known = new Set<number>();

  constructor(private readonly lanePid: number, private readonly laneDir: string) {}

  #belongs(row: ProcessInfo | PsRow): boolean {
    if (this.#known.has(row.pid) || [row.parent, row.group, row.session].includes(this.lanePid)) return true;
    if (isAdopting && (row.parent !== Deno.pid || ownChildren.has(row.pid))) return false;
    const mark = `${LANE_VARIABLE}=${this.laneDir}`;
    if ("text" in row) return `${row.text} `.includes(` ${mark} `);
    const env = readProcFile(`/proc/${row.pid}/environ`)?.split("\0") ?? [];
    // Two lanes may be lost at once. An orphan with the other's mark is for that one to report and end.
    const isOfRun = (entry: string): boolean => entry.startsWith(`${LANE_VARIABLE}=${dirname(this.laneDir)}/`);
    return env.includes(mark) || (isAdopting && !env.some(isOfRun));
  }

  /** Those that run now; a negative pid is a group. They are remembered, since their link to the lane dies with it. */
  find(): number[] {
    const table: ProcessInfo[] = hasProcfs() ? allProcesses() : readPs(true) ?? [];
    const rows = withDescendants(table.filter(({ pid }) => pid !== this.lanePid), (row) => this.#belongs(row));
    this.#known = new Set(rows.map(({ pid }) => pid));
    const ended = rows.filter((row) => isAdopting && row.zombie && row.parent === Deno.pid);
    for (const { pid } of ended) reapChild(pid);
    const running = rows.filter(({ zombie }) => !zombie).map(({ pid }) => pid);
    return [...running, ...forkingGroups(ended, table).map((group) => -group)];
  }

  /** Those that run now, as lines of a report. */
  describe(): string[] {
    const rows = hasProcfs() ? undefined : readPs();
    const argvOf = (pid: number): string[] =>
      rows ? rows.find((row) => row.pid === pid)?.text.split(" ") ?? [] : commandOf(pid);
    return this.find().map((pid) => describeProcess({ pid, argv: pid < 0 ? ["(keeps forking)"] : argvOf(pid) }));
  }
}
