import { now } from "../../base/time.ts";
import { signal } from "../../process/family.ts";
import { contentOfFile } from "../lane/watched_state.ts";

/**
 * Uses each part of Deno that loads on first use and that the sentinel needs. Call it before any call is held. Deno
 * loads through a cache whose lock the main thread may hold while it waits for the sentinel, and then both would hang.
 */
export function warmUp(): void {
  contentOfFile(Deno.execPath(), "/", 1);
  signal(Deno.pid, 0);
  now();
}
