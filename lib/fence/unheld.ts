// Making and removing a test's folders would be most of the calls that the fence holds in a short test. The kernel
// ignores the folder's descriptor when a path is absolute, so badguys marks its own calls there, and the filter lets
// those pass.
import { cString, ERRNO, errno } from "../process/libc.ts";
import { linux } from "../process/linux/syscalls.ts";

/** No descriptor is negative, so no program passes this by accident. */
export const UNHELD_MARK = -0x0bad6075;

const REMOVE_FOLDER = 0x200;
const IS_LINUX = Deno.build.os === "linux";

/** Makes a folder at an absolute path. False if it did not: the usual call will then tell why. */
export function makeFolderUnheld(path: string, mode: number): boolean {
  return IS_LINUX && linux.mkdirat(UNHELD_MARK, cString(path), mode) === 0;
}

/** Removes a folder at an absolute path, if all it has are these empty ones. Tells whether it is gone. */
export function removeFoldersUnheld(path: string, names: readonly string[]): boolean {
  if (!IS_LINUX) return false;
  const remove = (folder: string): boolean => linux.unlinkat(UNHELD_MARK, cString(folder), REMOVE_FOLDER) === 0;

  // Any other error may mean a symlink or a mount, which must not be entered.
  if (remove(path)) return true;
  if (errno() !== ERRNO.ENOTEMPTY) return false;

  for (const name of names) remove(`${path}/${name}`);
  return remove(path);
}
