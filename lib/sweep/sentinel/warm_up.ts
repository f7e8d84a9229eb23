// The sentinel must never need a lock that another thread of its lane has during a held call, or both would hang.
import { now } from "../../base/time.ts";
import { signal } from "../../process/family.ts";
import { linux } from "../../process/linux/syscalls.ts";
import { contentOfFile } from "../lane/watched_state.ts";

const M_TRIM_THRESHOLD = -1;
const NEVER = -1;

/** Rules out the known cases of that. Call it before any call is held. */
export function warmUp(): void {
  // Parts of Deno load on first use, through a cache that is locked while it is read.
  contentOfFile(Deno.execPath(), "/", 1);
  signal(Deno.pid, 0);
  now();

  // Before glibc first shrinks a thread's heap, it reads a file in /proc with that heap locked.
  if (Deno.build.os === "linux") linux.mallopt(M_TRIM_THRESHOLD, NEVER);
}
