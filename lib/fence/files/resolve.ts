// Finds the file that another process means by a path. `realpath` will not do: /proc/self would be this process.
import { Refusal } from "../../base/errors.ts";
import { ERRNO, libc } from "../../process/libc.ts";
import type { Errno } from "../ruling.ts";
import { type BytePath, cPath, errorWithoutSymlinks, linkTarget } from "../system.ts";
import { mayHaveOtherRoot } from "./roots.ts";

/** Where a path leads. */
export interface Place {
  /** Absolute and free of symlinks. Empty for what has no name, such as a pipe or a deleted file. */
  path: BytePath;
  /** True also where permissions hide the answer. */
  exists: boolean;
  /** Why nothing can even be created there. */
  error?: Errno;
  /** The link under /proc/PID/fd that was the last step of the way. */
  descriptorLink?: BytePath;
}

/** Stands for the working folder where a call takes a folder's descriptor. */
export const CURRENT_FOLDER = -100;

const MOST_SYMLINKS = 40;
const LONGEST = { name: 255, path: 4095 } as const;
const DELETED = " (deleted)";
const NAMELESS: Place = { path: "", exists: true };
const ROOT: Place = { path: "/", exists: true };
const ROUNDABOUT = /\/\.{0,2}(?:\/|$)|^\/proc/;
const PROCESS_LINK = /^\/proc\/\d+\/(?:task\/\d+\/)?(?:fd\/\d+|cwd|root|exe)$/;

/** The folder that holds a path. */
export function parentOf(path: BytePath): BytePath {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** Whether a path lies in a folder other than the root, at any depth. */
export function isBelow(path: BytePath, folder: BytePath): boolean {
  return path[folder.length] === "/" && path.startsWith(folder);
}

/** Whether an absolute path has no `.`, `..` or spare slash, and is not in /proc, where `self` would be this process. */
export function isPlain(path: BytePath): boolean {
  return !ROUNDABOUT.test(path);
}

function childOf(folder: BytePath, name: BytePath): BytePath {
  return folder === "/" ? `/${name}` : `${folder}/${name}`;
}

function failure(error: Errno, path: BytePath = ""): Place {
  return { path, exists: false, error };
}

function tooLong(): Refusal {
  return new Refusal("the file's full path is longer than 4096 bytes", "use a shorter path, or turn the fence off");
}

/** What one of a process's links under /proc stands for. `isStart` if the path goes on from there. */
function followProcessLink(link: BytePath, isStart: boolean): Place {
  const target = linkTarget(link);
  if (target === ERRNO.EACCES) throw new Error(`${link} cannot be read`);
  if (target === ERRNO.ENAMETOOLONG) throw tooLong();
  if (typeof target === "number") return failure(ERRNO.EBADF);
  if (!target.startsWith("/")) return isStart ? failure(ERRNO.ENOTDIR) : NAMELESS;

  if (!target.endsWith(DELETED) || linkTarget(target) !== ERRNO.ENOENT) return { path: target, exists: true };
  // From a deleted folder, `..` still leads somewhere.
  return isStart ? { path: target.slice(0, -DELETED.length), exists: true } : NAMELESS;
}

/** The file behind a descriptor, or the working folder. */
export function resolveDescriptor(pid: number, descriptor: number, isStart = false): Place {
  return followProcessLink(
    descriptor === CURRENT_FOLDER ? `/proc/${pid}/cwd` : `/proc/${pid}/fd/${descriptor}`,
    isStart,
  );
}

function rootOf(pid: number): Place {
  return mayHaveOtherRoot(pid) ? followProcessLink(`/proc/${pid}/root`, true) : ROOT;
}

/** Most paths have no symlink, and the kernel can vouch for that in one call. Undefined for any other, or any doubt. */
function plainPlace(path: BytePath): Place | undefined {
  if (!isPlain(path)) return undefined;

  const error = errorWithoutSymlinks(path);
  if (error === 0) return { path, exists: true };
  return error === ERRNO.ENOENT && libc.access(cPath(parentOf(path)), 0) === 0 ? { path, exists: false } : undefined;
}

/** Finds a path as the kernel would for a thread. A relative one starts from `folder`. */
export function resolvePath(pid: number, name: BytePath, followsLast: boolean, folder = CURRENT_FOLDER): Place {
  if (name === "") return failure(ERRNO.ENOENT);
  if (name.length > LONGEST.path) return failure(ERRNO.ENAMETOOLONG);

  const isAbsolute = name[0] === "/";
  const start = isAbsolute ? rootOf(pid) : resolveDescriptor(pid, folder, true);
  if (start.error) return start;

  const path = isAbsolute && start === ROOT ? name : childOf(start.path, name);
  return plainPlace(path) ?? walk(pid, start, name, followsLast);
}

function walk(pid: number, start: Place, name: BytePath, followsLast: boolean): Place {
  let place = start;
  const parts = partsOf(name);
  let symlinks = 0;

  for (let part; !place.error && (part = parts.pop()) !== undefined;) {
    const isLast = parts.length === 0;
    if (part === "..") {
      place = { path: parentOf(place.path), exists: true };
      continue;
    }
    if (part === ".") continue;

    const isSelf = place.path === "/proc" && (part === "self" || part === "thread-self");
    const path = isSelf ? `/proc/${pid}` : childOf(place.path, part);
    const target = linkTarget(path);

    if (typeof target === "number") {
      if (target === ERRNO.ENOENT && isLast) return { path, exists: false };
      if (target === ERRNO.ENOENT || target === ERRNO.ENOTDIR) return failure(target, path);
      if (target === ERRNO.ENAMETOOLONG && part.length > LONGEST.name) return failure(target, path);
      // The caller may get there from a deep folder, and find a symlink that cannot be seen from here.
      if (target === ERRNO.ENAMETOOLONG && (followsLast || !isLast)) throw tooLong();
      place = { path, exists: true };
    } else if (isLast && !followsLast) {
      place = { path, exists: true };
    } else if (++symlinks > MOST_SYMLINKS) {
      return failure(ERRNO.ELOOP, path);
    } else if (PROCESS_LINK.test(path)) {
      place = { ...followProcessLink(path, !isLast), descriptorLink: path };
    } else {
      parts.push(...partsOf(target));
      if (target.startsWith("/")) place = rootOf(pid);
    }
  }
  return place;
}

/** Last first, to be taken off the end. */
function partsOf(path: BytePath): string[] {
  if (!path.includes("/")) return [path];
  return path.split("/").filter((part) => part !== "").reverse();
}

/** An absolute path with the symlinks resolved in as much of it as exists. */
export function realPath(path: BytePath, followsLast = true): BytePath {
  const place = resolvePath(Deno.pid, path, followsLast);
  if (!place.error || path === "/") return place.path || path;
  return `${realPath(parentOf(path))}${path.slice(path.lastIndexOf("/"))}`;
}
