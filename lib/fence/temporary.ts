// What a test creates in /tmp and its like. The list is a file, so that it outlives a lane that is killed.
import { reasonOf } from "../base/errors.ts";
import { attempt, isWithin, removeTree } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { MountInTheWay } from "../base/remove_tree.ts";
import { mountPoints } from "../process/linux/mounts.ts";
import { listNames } from "../process/linux/procfs.ts";
import { type Creation, isStillThere } from "./files/creations.ts";
import { parentOf, realPath } from "./files/resolve.ts";
import { SHARED_TEMP_FOLDERS } from "./settings.ts";
import { type BytePath, cPath, entryOf, toBytes, toText } from "./system.ts";

/** Where a lane keeps its list. */
export function temporaryListIn(laneDir: string): string {
  return `${laneDir}/temporary`;
}

/** Adds to a lane's list. The last line for a path counts. */
export function noteTemporary(laneDir: string, creation: Creation): void {
  Deno.writeTextFileSync(temporaryListIn(laneDir), `${JSON.stringify(creation)}\n`, { append: true });
}

function remove(path: string): void {
  if (!path.startsWith("/dev/")) return removeTree(path);

  // Deno keeps out of /dev, and `-xdev` would enter a bind mount of the same device.
  const mount = mountPoints().find((point) => isWithin(point, path));
  if (mount !== undefined) throw new MountInTheWay(mount);
  new Deno.Command("find", { args: [path, "-xdev", "-delete"], stderr: "null" }).outputSync();
}

/** Something at or below a path that the test did not put there. */
function strangerAt(path: BytePath, made: ReadonlyMap<BytePath, Creation>): BytePath | undefined {
  const creation = made.get(path);
  if (!creation) return path;
  if (creation.isWhole || !entryOf(path)?.isFolder) return undefined;

  return listNames(cPath(path)).values().map((name) => strangerAt(`${path}/${name}`, made)).find(Boolean);
}

function removeCreation({ path }: Creation, made: ReadonlyMap<BytePath, Creation>): Problem | undefined {
  const shown = toText(path);
  const stranger = strangerAt(path, made);
  if (stranger !== undefined) {
    return {
      kind: "error",
      summary: `${shown}, which the test made, was left in place: ${toText(stranger)} is not the test's own`,
      fix: "remove it by hand once nothing needs it, and have the test use $TMPDIR, which no other program shares",
    };
  }

  let reason = "it is still there";
  try {
    remove(shown);
  } catch (error) {
    reason = reasonOf(error);
  }
  if (!entryOf(path)) return undefined;
  return { kind: "error", summary: `cannot remove ${shown}, which the test made: ${reason}`, fix: "remove it by hand" };
}

/** Removes all that is on a lane's list, and the list. */
export function removeTemporary(laneDir: string): Problem[] {
  const list = temporaryListIn(laneDir);
  if (Deno.build.os !== "linux" || !entryOf(toBytes(list))) return [];

  const lines = Deno.readTextFileSync(list).split("\n");
  const creations = lines.flatMap((line) => attempt(() => JSON.parse(line) as Creation) ?? []);
  const made = new Map(creations.map((creation) => [creation.path, creation]));
  Deno.removeSync(list);

  const shared = SHARED_TEMP_FOLDERS.map((folder) => realPath(folder));
  return [...made.values()]
    .filter((creation) => shared.includes(parentOf(creation.path)) && entryOf(creation.path) && isStillThere(creation))
    .flatMap((creation) => removeCreation(creation, made) ?? []);
}
