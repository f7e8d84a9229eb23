// Reads a held call as what it does to the files that a sweep watches.
import { basename, dirname } from "node:path";
import { attempt } from "../../base/files.ts";
import { CALLS, type PathArguments } from "../../process/linux/call_table.ts";
import { asInt, type HeldCall, readOpenFlags, readPath } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import { nameOf } from "../areas.ts";
import type { Operation } from "../points.ts";
import { OPERATION_OF, READS_FROM } from "./held_calls.ts";

const CREATING = 0o100n | 0o20000000n; // O_CREAT | __O_TMPFILE
const TRUNCATING = 0o1000n;
const WRITE_ONLY = 0o1n;
const PATH_ONLY = 0o10000000n;
const MOST_SYMLINKS = 40;

/** One thing that a call does to a watched file. */
export interface FileCall {
  operation: Operation;
  subject: string;
  /** The real path. */
  path: string;
  /** What is there now. */
  existing?: Deno.FileInfo;
  /** It throws away what the file holds. */
  empties?: boolean;
}

/** Where a chain of symlinks ends. Nothing need be there. */
function followLinks(path: string): string {
  for (let hops = 0; hops < MOST_SYMLINKS; hops++) {
    const target = readLink(path);
    if (target === undefined) break;
    path = target.startsWith("/") ? target : `${dirname(path)}/${target}`;
  }
  return path;
}

/** The path that an argument names. Symlinks are resolved, so that a file outside gets no fault through a link. */
export function realPathAt(call: HeldCall, at: PathArguments, followsLastLink: boolean): string | undefined {
  const named = readPath(call, at);
  const path = followsLastLink ? followLinks(named) : named;
  return attempt(() => `${Deno.realPathSync(dirname(path))}/${basename(path)}`.replace(/\/\.$/, ""));
}

function pathBehind({ pid, args }: HeldCall, argument: number): string | undefined {
  return readLink(`/proc/${pid}/fd/${asInt(args[argument])}`)?.replace(/ \(deleted\)$/, "");
}

function watched(operation: Operation, path: string | undefined, folder: string): FileCall | undefined {
  const subject = path === undefined ? undefined : nameOf(path, folder);
  if (path === undefined || subject === undefined) return undefined;

  const existing = attempt(() => Deno.lstatSync(path));
  // A FIFO holds no data.
  return existing?.isFifo && operation !== "delete" ? undefined : { operation, subject, path, existing };
}

function readOpen(call: HeldCall, folder: string, withReads: boolean): FileCall | undefined {
  const flags = readOpenFlags(call) ?? CREATING | TRUNCATING;
  const empties = (flags & TRUNCATING) !== 0n;
  const operation = flags & CREATING ? "create" : empties ? "truncate" : "open";
  if (operation === "open" && (!withReads || flags & (WRITE_ONLY | PATH_ONLY))) return undefined;

  const found = watched(operation, realPathAt(call, CALLS[call.name].target!, true), folder);
  return found && (operation === "create" || found.existing?.isFile) ? { ...found, empties } : undefined;
}

function readChange(call: HeldCall, operation: Operation, folder: string): FileCall | undefined {
  const { descriptor, target } = CALLS[call.name];
  if (descriptor !== undefined) return watched(operation, pathBehind(call, descriptor), folder);

  const followsLastLink = operation === "truncate" || operation === "chmod";
  const found = watched(operation, realPathAt(call, target!, followsLastLink), folder);
  if (!found || operation === "rename") return found;

  // Making what exists, or changing what does not, fails before it reaches the disk.
  return (operation === "create") === (found.existing === undefined) ? found : undefined;
}

/** The name of the watched file that a call renames, or makes a hard link to. */
export function sourceOf(call: HeldCall, folder: string): string | undefined {
  const { source } = CALLS[call.name];
  const path = source && realPathAt(call, source, false);
  return path === undefined ? undefined : nameOf(path, folder);
}

/** What a call does to watched files. A copy from one file to another is both a read and a write. */
export function readFileCalls(call: HeldCall, folder: string, withReads: boolean): FileCall[] {
  const operation = OPERATION_OF.get(call.name);
  if (!operation) return [];

  const found: (FileCall | undefined)[] = [];
  const source = READS_FROM[call.name];
  if (withReads && source !== undefined) found.push(watched("read", pathBehind(call, source), folder));

  if (operation === "open") found.push(readOpen(call, folder, withReads));
  else if (operation !== "read") found.push(readChange(call, operation, folder));
  return found.filter((one) => one !== undefined);
}
