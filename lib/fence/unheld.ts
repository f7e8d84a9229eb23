// Making and removing a test's folders would be most of the calls that the fence holds in a short test. The kernel
// ignores the folder's descriptor when a path is absolute, so badguys marks its own calls there, and the filter lets
// those pass.
import { cString, ERRNO, errno } from "../process/libc.ts";
import { listNames } from "../process/linux/procfs.ts";
import { linux } from "../process/linux/syscalls.ts";
import { type BytePath, cPath, toBytes } from "./system.ts";

/** No descriptor is negative, so no program passes this by accident. */
export const UNHELD_MARK = -0x0bad6075;

const REMOVE_FOLDER = 0x200;
const IS_LINUX = Deno.build.os === "linux";

/** Makes a folder at an absolute path. False if it did not: the usual call will then tell why. */
export function makeFolderUnheld(path: string, mode: number): boolean {
  return IS_LINUX && linux.mkdirat(UNHELD_MARK, cString(path), mode) === 0;
}

function remove(path: BytePath, flags: number): boolean {
  return linux.unlinkat(UNHELD_MARK, cPath(path), flags) === 0;
}

function removeFolder(path: BytePath, names?: readonly BytePath[]): boolean {
  if (remove(path, REMOVE_FOLDER)) return true;
  if (errno() === ERRNO.ENOTDIR) return remove(path, 0);
  // Only an ordinary folder gives this error. Any other may mean a mount, which must not be entered.
  if (errno() !== ERRNO.ENOTEMPTY) return false;

  return (names ?? listNames(cPath(path))).every((name) => removeFolder(`${path}/${name}`)) &&
    remove(path, REMOVE_FOLDER);
}

/**
 * Removes a tree at an absolute path, whose top should hold just these names. It gives up at anything unusual, such as
 * a read-only folder, and tells whether all is gone.
 */
export function removeTreeUnheld(path: string, names: readonly string[]): boolean {
  return IS_LINUX && removeFolder(toBytes(path), names);
}
