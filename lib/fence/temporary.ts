// What a test creates in /tmp and its like. The list is a file, so that it outlives a lane that is killed.
import { reasonOf } from "../base/errors.ts";
import { attempt, isWithin, removeTree } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { MountInTheWay } from "../base/remove_tree.ts";
import { mountPoints } from "../process/linux/mounts.ts";
import { type Creation, isStillThere } from "./files/owned_files.ts";
import { entryOf, toBytes, toText } from "./system.ts";

function listIn(laneDir: string): string {
  return `${laneDir}/temporary`;
}

/** Adds to a lane's list. The last line for a path counts. */
export function noteTemporary(laneDir: string, creation: Creation): void {
  Deno.writeTextFileSync(listIn(laneDir), `${JSON.stringify(creation)}\n`, { append: true });
}

function remove(path: string): void {
  if (!path.startsWith("/dev/")) return removeTree(path);

  // Deno keeps out of /dev, and `-xdev` would enter a bind mount of the same device.
  const mount = mountPoints().find((point) => isWithin(point, path));
  if (mount !== undefined) throw new MountInTheWay(mount);
  new Deno.Command("find", { args: [path, "-xdev", "-delete"], stderr: "null" }).outputSync();
}

/** Removes all that is on a lane's list, and the list. */
export function removeTemporary(laneDir: string): Problem[] {
  if (Deno.build.os !== "linux" || !entryOf(toBytes(listIn(laneDir)))) return [];

  const lines = Deno.readTextFileSync(listIn(laneDir)).split("\n");
  const creations = lines.flatMap((line) => attempt(() => JSON.parse(line) as Creation) ?? []);
  Deno.removeSync(listIn(laneDir));

  return [...new Map(creations.map((creation) => [creation.path, creation])).values()].flatMap((creation) => {
    if (!entryOf(creation.path) || !isStillThere(creation)) return [];

    const path = toText(creation.path);
    let reason = "it is still there";
    try {
      remove(path);
    } catch (error) {
      reason = reasonOf(error);
    }
    if (!entryOf(creation.path)) return [];
    return {
      kind: "error",
      summary: `cannot remove ${path}, which the test made: ${reason}`,
      fix: "remove it by hand",
    };
  });
}
