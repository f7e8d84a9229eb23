// Nearly every held call changes a file deep inside what the test owns. Such a call may go ahead whether or not its
// file exists, which spares most look-ups. Nothing is refused here: any doubt is left to the judge.
import { type CallName, CALLS, type PathArguments } from "../../process/linux/call_table.ts";
import { asInt, type HeldCall, memoryOf } from "../../process/linux/held_call.ts";
import { type BytePath, entryOf, hasNoSymlink } from "../system.ts";
import { FILE_READERS } from "./calls.ts";
import type { OwnedFiles } from "./owned_files.ts";
import { CURRENT_FOLDER, isPlain, resolveDescriptor } from "./resolve.ts";
import { mayHaveOtherRoot } from "./roots.ts";

const NULL_DEVICE = "/dev/null";

/** The most frequent of the calls that leave a last symlink alone. Any other call is taken to follow it. */
const ON_ENTRY: readonly CallName[] = ["mkdir", "mkdirat", "unlink", "unlinkat", "rmdir"];

/** What the shortcut needs to know of a call. */
interface Shape {
  target: PathArguments;
  source?: PathArguments;
  isOpen: boolean;
  mayFollow: boolean;
}

/** The calls that name their files by path. `openat2` is left out, since it can ask for other rules of look-up. */
const SHAPES = new Map<CallName, Shape>();
for (const name of FILE_READERS.keys()) {
  const { target, source, openFlags } = CALLS[name];
  if (!target || name === "openat2") continue;
  SHAPES.set(name, { target, source, isOpen: openFlags !== undefined, mayFollow: !ON_ENTRY.includes(name) });
}

/** Where it is missing, an open would create a file in /dev. */
let hasNullDevice: boolean | undefined;

function nameAt(call: HeldCall, at: PathArguments): BytePath {
  const pointer = call.args[at.path];
  return pointer === 0n ? "" : memoryOf(call).byteString(pointer);
}

/** The only path that a call can change by a name. Empty if it takes a walk to tell. */
function surePath(call: HeldCall, at: PathArguments, name: BytePath, mayFollow: boolean): BytePath {
  if (name === "") return "";
  if (name[0] === "/") return isPlain(name) && hasNoSymlink(name) ? name : "";

  const folder = resolveDescriptor(call.pid, at.folder === undefined ? CURRENT_FOLDER : asInt(call.args[at.folder]));
  const path = `${folder.path}/${name}`;
  if (folder.path === "" || !isPlain(path)) return "";

  // The kernel's name for an open folder has no symlink. `rm -r` names each entry from there.
  return (!mayFollow && !name.includes("/")) || hasNoSymlink(path) ? path : "";
}

/** Whether a held call is a change to files that certainly needs neither a refusal nor a note. */
export function isPlainlyHarmless(call: HeldCall, files: OwnedFiles): boolean {
  const shape = SHAPES.get(call.name);
  if (!shape || mayHaveOtherRoot(call.pid)) return false;

  const { target, source, isOpen, mayFollow } = shape;
  const name = nameAt(call, target);
  if (isOpen && name === NULL_DEVICE) return hasNullDevice ??= hasNoSymlink(name) && entryOf(name) !== undefined;

  const path = surePath(call, target, name, mayFollow);
  return files.isFreeToChange(path, source && surePath(call, source, nameAt(call, source), mayFollow));
}
