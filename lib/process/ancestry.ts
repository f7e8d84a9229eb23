import { commandOf, hasProcfs, processInfo } from "./linux/procfs.ts";
import { readPs } from "./ps_family.ts";

const LONGEST_LINEAGE = 256;

/** A process above another. */
interface Ancestor {
  pid: number;
  argv: string[];
}

/** A process and those above it, nearest first, up to but without `stopAt`. */
export function lineage(start: number, stopAt = 0): Ancestor[] {
  const rows = hasProcfs() ? undefined : new Map(readPs()?.map((row) => [row.pid, row]));
  const chain: Ancestor[] = [];

  let pid = start;
  while (pid > 0 && pid !== stopAt && chain.length < LONGEST_LINEAGE) {
    const row = rows ? rows.get(pid) : processInfo(pid);
    if (!row) break;
    chain.push({ pid, argv: rows ? rows.get(pid)!.text.split(" ") : commandOf(pid) });
    pid = row.parent;
  }
  return chain;
}

/** Whether a process runs, whoever owns it. A zombie does not. */
export function isRunning(pid: number): boolean {
  if (hasProcfs() && processInfo(pid)?.zombie) return false;
  try {
    Deno.kill(pid, 0);
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  }
}
