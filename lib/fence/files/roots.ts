// Where another process's absolute paths start. All inherit this process's root folder, and only a few calls give them
// another. Those are held, so until the first one comes there is no need to ask /proc.
import type { Watchlist } from "../../process/linux/filter.ts";
import type { HeldCall } from "../../process/linux/held_call.ts";

/** The calls that can change a root folder. */
export const ROOT_CALLS: Watchlist = [{ name: "chroot" }, { name: "pivot_root" }, { name: "setns" }];

let hasSeenChange = false;

/** Must hear of each of those calls before it goes ahead, whoever makes it and whether or not it is judged. */
export function noteRootChange({ name }: HeldCall): void {
  if (name === "chroot" || name === "pivot_root" || name === "setns") hasSeenChange = true;
}

/** Whether a thread below the filter may have another root folder than this process. */
export function mayHaveOtherRoot(pid: number): boolean {
  return hasSeenChange && pid !== Deno.pid;
}
