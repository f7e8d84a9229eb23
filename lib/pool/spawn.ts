// This loads before anything else, so it must stay free of node: modules and of FFI.
import { hostEnv } from "../base/host_env.ts";
import { entryCommand } from "../base/locate.ts";
import { LANE_ROLES, type LaneRole } from "../model/protocol.ts";

/** This process's own children, lanes included. Any other child that it has was adopted from a lane that died. */
export const ownChildren: Set<number> = new Set();

let early: Deno.ChildProcess | undefined;

/** Starts the process of a lane. It does nothing until it is sent its setup, and exits when its stdin ends. */
export function spawnLane(role: LaneRole): Deno.ChildProcess {
  if (role === "test" && early) return takeEarlyLane()!;
  const [program, ...args] = [...entryCommand("lane"), LANE_ROLES[role]];
  const child = new Deno.Command(program, {
    args,
    env: { ...hostEnv(), NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1" },
    clearEnv: true,
    cwd: "/",
    // In a session of its own: a signal to the terminal's group must reach the coordinator alone.
    detached: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  ownChildren.add(child.pid);
  return child;
}

function takeEarlyLane(): Deno.ChildProcess | undefined {
  const child = early;
  early = undefined;
  return child;
}

/** Starts the first test lane ahead of need. It takes longer to boot than the CLI does to load. */
export function spawnEarlyLane(): void {
  try {
    early = spawnLane("test");
  } catch {
    // It is tried again where a failure can be reported.
  }
}

/** Ends that lane, if nothing came to use it. */
export async function dismissEarlyLane(): Promise<void> {
  const child = takeEarlyLane();
  try {
    child?.kill("SIGKILL");
  } catch {
    // It has ended already.
  }
  await child?.status;
}
