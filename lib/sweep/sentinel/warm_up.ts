// The sentinel must never need a lock that another thread of its lane has during a held call, or both would hang.
import { now } from "../../base/time.ts";
import { signal } from "../../process/family.ts";
import { symbolsOf } from "../../process/symbols.ts";
import { contentOfFile } from "../lane/watched_state.ts";

const glibc = symbolsOf({ mallopt: { parameters: ["i32", "i32"], result: "i32" } });
const M_TRIM_THRESHOLD = -1;
const NEVER = -1;

/** Rules out the known deadlocks. Call it before any call is held. */
export function warmUp(): void {
  // Parts of Deno load on first use, through a cache that is locked while it is read. So use each that is needed now.
  contentOfFile(Deno.execPath(), "/", 1);
  signal(Deno.pid, 0);
  now();

  // Before glibc first shrinks a thread's heap, it reads a file in /proc with that heap locked.
  if (Deno.build.os === "linux") glibc.mallopt(M_TRIM_THRESHOLD, NEVER);
}
