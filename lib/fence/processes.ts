// Which processes are a test's own: this one, which is a subreaper, and all below it.
import { withDescendants } from "../process/family.ts";
import { allProcesses, listNumbers, processInfo, readProcFile } from "../process/linux/procfs.ts";
import { linkTarget } from "./system.ts";

/** The process that a thread belongs to. */
export function processOf(thread: number): number | undefined {
  const pid = readProcFile(`/proc/${thread}/status`)?.match(/^Tgid:\s*(\d+)/m)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

/** Whose a process or a thread is. */
export function standingOf(pid: number): "own" | "harness" | "foreign" | "gone" {
  let current = pid;
  while (true) {
    const info = processInfo(current);
    // One that is being collected shows no parent and no group.
    const isGone = !info || info.group < 0;

    if (isGone && current === pid) return "gone";
    // An ancestor has just ended, so the chain is another one now, unless /proc merely hides that ancestor.
    if (isGone) return processInfo(pid) && hasAncestor(pid, current) ? "foreign" : standingOf(pid);
    if (info.parent === Deno.pid) return "own";
    if (info.parent === 0) break;
    current = info.parent;
  }

  const process = processOf(pid);
  if (process === undefined) return "gone";
  return process === Deno.pid ? "harness" : "foreign";
}

function hasAncestor(pid: number, ancestor: number): boolean {
  for (let info = processInfo(pid); info; info = processInfo(info.parent)) {
    if (info.parent === ancestor) return true;
  }
  return false;
}

/** The likeliest come first, since finding the rest means reading the whole process table. */
function* ownProcesses(caller: number): Generator<number> {
  yield Deno.pid;
  yield caller;
  for (const { pid } of withDescendants(allProcesses(), ({ parent }) => parent === Deno.pid)) yield pid;
}

/** Whether one of the own processes has a descriptor that fits. `target` is what /proc shows for it. */
export function isHeldOpen(caller: number, fits: (target: string, infoFile: string) => boolean): boolean {
  for (const pid of ownProcesses(caller)) {
    for (const descriptor of [0, ...listNumbers(`/proc/${pid}/fd`)]) {
      const target = linkTarget(`/proc/${pid}/fd/${descriptor}`);
      if (typeof target === "string" && fits(target, `/proc/${pid}/fdinfo/${descriptor}`)) return true;
    }
  }
  return false;
}
