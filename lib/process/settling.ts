// A server that crashes on a request may answer, or hang up, some time before it exits. A signal sent in that gap
// would hide the crash.
import { finishesWithin, now } from "../base/time.ts";
import type { Command } from "./command.ts";
import { withDescendants } from "./family.ts";
import { allProcesses, hasProcfs, listNumbers, readProcFile } from "./linux/procfs.ts";

const PAUSE_SECONDS = 0.01;
const QUIET_READINGS = 3;
/** What a command that never rests adds to its test. */
const MOST_SECONDS = 2;
/** Where threads cannot be seen, a fixed wait has to do. */
const BLIND_SECONDS = 0.1;

/** Whether a thread sleeps of its own will. One whose call the kernel guard holds does not. */
function isResting(thread: string): boolean {
  const stat = readProcFile(`${thread}/stat`) ?? "";
  const state = stat[stat.lastIndexOf(")") + 2];
  return "STt".includes(state) && !readProcFile(`${thread}/wchan`)?.includes("seccomp");
}

function isAtRest(command: Command): boolean {
  const tree = withDescendants(allProcesses(), ({ pid, group }) => pid === command.pid || group === command.pid)
    .filter(({ zombie }) => !zombie);
  // If it is gone, its exit is still on the way to us.
  if (!tree.some(({ pid }) => pid === command.pid)) return false;
  return tree.every(({ pid }) => listNumbers(`/proc/${pid}/task`).every((id) => isResting(`/proc/${pid}/task/${id}`)));
}

/** Waits until a command has exited, or it and all below it have nothing left to do. */
export async function settle(command: Command): Promise<void> {
  if (command.exit) return;
  if (!hasProcfs()) return void await finishesWithin(BLIND_SECONDS, command.exited);

  const deadline = now() + MOST_SECONDS;
  for (let quiet = 0; quiet < QUIET_READINGS && now() < deadline;) {
    if (await finishesWithin(PAUSE_SECONDS, command.exited)) return;
    quiet = isAtRest(command) ? quiet + 1 : 0;
  }
}
