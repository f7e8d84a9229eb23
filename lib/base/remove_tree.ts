// Removal that never enters a mount. A bind mount may share its device with the folder around it, so `stat` cannot
// show one. But `rmdir` tells: it answers EBUSY for a mount point, and ENOTEMPTY only for an ordinary folder.

/** Thrown for a mount in a tree, once all else of the tree is removed. */
export class MountInTheWay extends Error {
  constructor(readonly mountPoint: string) {
    super(`something is mounted at ${mountPoint}, and badguys deletes nothing through a mount`);
  }
}

/** The mount points in the text of Linux's `mountinfo`. */
export function parseMountPoints(mountinfo: string): string[] {
  const unescape = (_: string, octal: string): string => String.fromCharCode(parseInt(octal, 8));
  return mountinfo.split("\n").flatMap((line) => line.split(" ")[4]?.replace(/\\([0-7]{3})/g, unescape) ?? []);
}

/** Asks another program, since Deno opens nothing under /proc. */
function listMountPoints(): string[] {
  const isLinux = Deno.build.os === "linux";
  const [program, ...args] = isLinux ? ["/bin/cat", "/proc/self/mountinfo"] : ["/sbin/mount"];
  const { success, stdout } = new Deno.Command(program, { args, cwd: "/" }).outputSync();
  if (!success) throw new Error("the list of mounts cannot be read");

  const text = new TextDecoder().decode(stdout);
  return isLinux ? parseMountPoints(text) : [...text.matchAll(/ on (.*) \(/g)].map((match) => match[1]);
}

function codeOf(error: unknown): string | undefined {
  return (error as { code?: string }).code;
}

/** For names that are not UTF-8, and paths that are too long, which only Deno's own recursion can reach. */
function removeUnreachable(folder: string): void {
  const real = Deno.realPathSync(folder);
  const mount = listMountPoints().find((point) => point.startsWith(`${real}/`));
  if (mount !== undefined) throw new MountInTheWay(mount);
  Deno.removeSync(folder, { recursive: true });
}

/** Removes a file or an empty folder. False means an ordinary folder with something in it. */
function removeEntry(path: string): boolean {
  try {
    Deno.removeSync(path);
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOTEMPTY" || code === "EEXIST") return false;
    if (code === "EBUSY") throw new MountInTheWay(path);
    if (code !== "ENOENT" && code !== "ENOTDIR") throw error;
  }
  return true;
}

/** Does something in a folder, which is unlocked first if need be. */
function unlocking<T>(folder: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (codeOf(error) !== "EACCES") throw error;
    Deno.chmodSync(folder, 0o700);
    return operation();
  }
}

/** Removes a folder that is known to be no mount. An error in one part does not save the others. */
function removeFolder(folder: string): void {
  let failure: unknown;
  for (const { name } of unlocking(folder, () => [...Deno.readDirSync(folder)])) {
    const path = `${folder}/${name}`;
    try {
      if (!unlocking(folder, () => removeEntry(path))) removeFolder(path);
    } catch (error) {
      if (!["ENAMETOOLONG", "ENOENT"].includes(codeOf(error) ?? "")) failure ??= error;
    }
  }
  if (failure) throw failure;
  if (!removeEntry(folder)) removeUnreachable(folder);
}

/** Removes a file or a tree, read-only parts included. It follows no symlink and enters no mount. */
export function removeTree(path: string): void {
  if (!removeEntry(path)) removeFolder(path);
}
