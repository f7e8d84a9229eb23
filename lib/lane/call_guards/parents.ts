import { lineage } from "../../process/ancestry.ts";
import { commandOf } from "../../process/linux/procfs.ts";
import { describeProcess } from "../../safety/violations.ts";

/** The commands that led from the lane to a process, for a problem's details. */
export function parentsOf(pid: number): string[] {
  const chain = [...lineage(pid, Deno.pid), { pid: Deno.pid, argv: commandOf(Deno.pid) }];

  // Until its exec, a forked child shows its parent's command line. Such a child is left out.
  return chain.slice(0, -1)
    .filter(({ argv }, index) => argv.join() !== chain[index + 1].argv.join())
    .map(describeProcess);
}
