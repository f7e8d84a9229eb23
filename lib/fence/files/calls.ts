// Reads a held call as a change to a file.
import { type CallName, CALLS, type PathArguments } from "../../process/linux/call_table.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { asInt, type HeldCall, memoryOf, readOpenFlags } from "../../process/linux/held_call.ts";
import { UNHELD_MARK } from "../unheld.ts";
import { CURRENT_FOLDER, type Place, resolveDescriptor, resolvePath } from "./resolve.ts";

/** What a call is about to do. */
export type FileChange =
  | { kind: "open"; place: Place; creates: boolean; isExclusive: boolean; action?: string }
  | { kind: "create"; place: Place; isFolder: boolean }
  | { kind: "delete"; place: Place; isFolder: boolean }
  | { kind: "alter"; place: Place; action: string }
  | { kind: "link"; source: Place; place: Place }
  | { kind: "rename"; source: Place; place: Place; keepsTarget: boolean; swaps: boolean };

/** The same on every ABI that is guarded. */
const OPEN = { writing: 0o3, create: 0o100, exclusive: 0o200, truncate: 0o1000, append: 0o2000 } as const;
const OPEN_WITHOUT_CHANGE = 0o10000000 | 0o20000000; // O_PATH, and O_TMPFILE, whose file has no name
const OPEN_NO_FOLLOW = Deno.build.arch === "aarch64" ? 0o100000 : 0o400000;
const CHANGING_OPEN = OPEN.writing | OPEN.create | OPEN.truncate;
const AT = { noFollow: 0x100, removeFolder: 0x200, follow: 0x400, emptyPath: 0x1000 } as const;
const RENAME = { noReplace: 1, exchange: 2 } as const;
/** FS_IOC_SETFLAGS for 64 and 32 bits, and FS_IOC_FSSETXATTR: what `chattr` uses. */
const SETTING_IOCTLS = [0x40086602, 0x40046602, 0x401c5820];

/** The alterations that leave a device as it was. */
export const TRUNCATE = "truncate";
export const CHANGE_TIMES = "change the times of";

/** The calls that alter a file that exists, by what they do. */
const ALTERATIONS: Readonly<Record<string, readonly CallName[]>> = {
  [TRUNCATE]: ["truncate", "truncate64"],
  "change the mode of": ["chmod", "fchmod", "fchmodat", "fchmodat2"],
  "change the owner of": ["chown", "chown32", "lchown", "lchown32", "fchown", "fchown32", "fchownat"],
  [CHANGE_TIMES]: ["utime", "utimes", "futimesat", "utimensat", "utimensat_time64"],
  "set an attribute of": ["setxattr", "lsetxattr", "fsetxattr", "setxattrat", "file_setattr", "ioctl"],
  "remove an attribute of": ["removexattr", "lremovexattr", "fremovexattr", "removexattrat"],
};
const NEVER_FOLLOWING: readonly CallName[] = ["lchown", "lchown32", "lsetxattr", "lremovexattr"];

function atFlagsOf({ name, args }: HeldCall): number {
  const { atFlags } = CALLS[name];
  return atFlags === undefined ? 0 : asInt(args[atFlags]);
}

/** `follows` says what becomes of a last symlink: "slash" follows it only when the path ends in one. */
function placeAt(call: HeldCall, at: PathArguments, follows: boolean | "slash", mayBeEmpty = false): Place {
  const folder = at.folder === undefined ? CURRENT_FOLDER : asInt(call.args[at.folder]);
  const pointer = call.args[at.path];
  if (pointer === 0n && folder !== CURRENT_FOLDER) return resolveDescriptor(call.pid, folder);

  const name = memoryOf(call).byteString(pointer);
  if (name === "" && mayBeEmpty) return resolveDescriptor(call.pid, folder);
  return resolvePath(call.pid, name, follows === "slash" ? name.endsWith("/") : follows, folder);
}

/** The entry that a call makes or removes. It is never followed. */
function entryOf(call: HeldCall): Place {
  return placeAt(call, CALLS[call.name].target!, false);
}

/** Undefined for an open that only reads, though it may create. */
function openAction(flags: number): string | undefined {
  if (flags & OPEN.truncate) return "overwrite";
  if (!(flags & OPEN.writing)) return undefined;
  return flags & OPEN.append ? "append to" : "write to";
}

function readOpen(call: HeldCall): FileChange | undefined {
  const flags = asInt(readOpenFlags(call) ?? BigInt(CHANGING_OPEN));
  if (!(flags & CHANGING_OPEN) || flags & OPEN_WITHOUT_CHANGE) return undefined;

  const creates = (flags & OPEN.create) !== 0;
  const isExclusive = creates && (flags & OPEN.exclusive) !== 0;
  const place = placeAt(call, CALLS[call.name].target!, !isExclusive && !(flags & OPEN_NO_FOLLOW));
  return { kind: "open", place, creates, isExclusive, action: openAction(flags) };
}

function readAlteration(call: HeldCall, action: string): FileChange | undefined {
  if (call.name === "ioctl" && !SETTING_IOCTLS.includes(asInt(call.args[1]))) return undefined;

  const { descriptor, target } = CALLS[call.name];
  if (descriptor !== undefined) {
    return { kind: "alter", action, place: resolveDescriptor(call.pid, asInt(call.args[descriptor])) };
  }

  const flags = atFlagsOf(call);
  const follows = !(flags & AT.noFollow) && !NEVER_FOLLOWING.includes(call.name);
  return { kind: "alter", action, place: placeAt(call, target!, follows || "slash", (flags & AT.emptyPath) !== 0) };
}

function readLink(call: HeldCall): FileChange {
  const flags = atFlagsOf(call);
  const source = placeAt(call, CALLS[call.name].source!, (flags & AT.follow) !== 0, (flags & AT.emptyPath) !== 0);
  return { kind: "link", source, place: entryOf(call) };
}

function readRename(call: HeldCall): FileChange {
  const flags = call.name === "renameat2" ? asInt(call.args[4]) : 0;
  return {
    kind: "rename",
    source: placeAt(call, CALLS[call.name].source!, false),
    place: entryOf(call),
    keepsTarget: (flags & RENAME.noReplace) !== 0,
    swaps: (flags & RENAME.exchange) !== 0,
  };
}

function readDeletion(call: HeldCall): FileChange {
  const isFolder = call.name === "rmdir" || (atFlagsOf(call) & AT.removeFolder) !== 0;
  return { kind: "delete", place: entryOf(call), isFolder };
}

type Reader = (call: HeldCall) => FileChange | undefined;

function readers(names: readonly CallName[], read: Reader): [CallName, Reader][] {
  return names.map((name) => [name, read]);
}

/** How to read each call that changes a file. A write needs no entry, since its file was judged when it was opened. */
export const FILE_READERS: ReadonlyMap<CallName, Reader> = new Map([
  ...readers(["creat", "open", "openat", "openat2"], readOpen),
  ...readers(["mkdir", "mkdirat"], (call) => ({ kind: "create", place: entryOf(call), isFolder: true })),
  ...readers(
    ["mknod", "mknodat", "symlink", "symlinkat"],
    (call) => ({ kind: "create", place: entryOf(call), isFolder: false }),
  ),
  ...readers(["unlink", "unlinkat", "rmdir"], readDeletion),
  ...readers(["link", "linkat"], readLink),
  ...readers(["rename", "renameat", "renameat2"], readRename),
  ...Object.entries(ALTERATIONS).flatMap(([action, names]) => readers(names, (call) => readAlteration(call, action))),
]);

/** Those calls, less the opens that only read, the ioctls that set nothing on a file, and badguys's marked ones. */
export const FILE_CALLS: Watchlist = [...FILE_READERS.keys()].map((name) => {
  const { openFlags } = CALLS[name];
  if (openFlags !== undefined) return { name, when: { argument: openFlags, anyBit: CHANGING_OPEN } };
  if (name === "mkdirat" || name === "unlinkat") return { name, when: { argument: 0, isNot: UNHELD_MARK } };
  return name === "ioctl" ? { name, when: { argument: 1, oneOf: SETTING_IOCTLS } } : { name };
});
