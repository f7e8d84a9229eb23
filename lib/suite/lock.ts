import { dirname } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, entryAt, unlessMissing, writeAll } from "../base/files.ts";
import { shellWord } from "../base/text.ts";
import type { LockConfig } from "../config/types.ts";
import { gitObjection } from "../isolation/tracked.ts";
import { isRunning } from "../process/ancestry.ts";

/** What a lock file says of its holder. An empty or garbled one says nothing, and ages by its mtime. */
interface Holder {
  pid?: number;
  ageSeconds: number;
  isAlive: boolean;
}

const heldLocks = new Set<Lock>();

/** Releases every lock of this process, for an exit that skips the usual cleanup. */
export function releaseAllLocks(): void {
  for (const lock of heldLocks) lock[Symbol.dispose]();
}

function readHolder(file: Deno.FsFile): Holder {
  const bytes = new Uint8Array(1024);
  const text = new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  const pid = Number(text.match(/^pid=([1-9]\d{0,8})\s*$/m)?.[1]) || undefined;
  const stated = Number(text.match(/^started=(\d+)\s*$/m)?.[1]);
  // A start time in the future is ignored, or the lock would never grow old enough to steal.
  const started = stated <= Date.now() / 1000 ? stated : (file.statSync().mtime?.getTime() ?? 0) / 1000;
  const isAlive = pid !== undefined && pid !== Deno.pid && isRunning(pid);
  return { pid, ageSeconds: Math.max(0, Date.now() / 1000 - started), isAlive };
}

function isStillAt(path: string, file: Deno.FsFile): boolean {
  return entryAt(path)?.ino === file.statSync().ino;
}

function conflict(path: string, holder: Holder, { onConflict, ttlSeconds }: Omit<LockConfig, "path">): Refusal {
  const who = holder.pid === undefined
    ? `an unknown holder (${holder.isAlive ? "the file is in use" : "the file names no pid"})`
    : `pid ${holder.pid}, which is ${holder.isAlive ? "alive" : "not running"}`;
  const remove = `if no other run is going on, delete it: rm ${shellWord(path)}`;
  const fix = holder.isAlive
    ? "wait for that run to end, or stop it"
    : onConflict === "steal"
    ? `it can be stolen once it is older than lock.ttl_seconds (${ttlSeconds}s); ${remove}`
    : remove;
  return new Refusal(`the lock ${path} is held by ${who}; its age is ${Math.floor(holder.ageSeconds)}s`, fix);
}

/** Removes the existing lock if it may be stolen, and otherwise refuses. */
function clearStale(path: string, terms: Omit<LockConfig, "path">): void {
  const entry = entryAt(path);
  if (entry && (!entry.isFile || entry.size > 1024)) throw new Error("something other than a lock file is there");
  using file = unlessMissing(() => Deno.openSync(path));
  if (!file) return;
  const holder = readHolder(file);
  // Any small file passes for a garbled lock. If lock.path names a tracked file by mistake, it must not be deleted.
  const objection = holder.pid === undefined ? gitObjection(path, dirname(path)) : undefined;
  if (objection?.isTracked) throw new Error(objection.reason);
  const isStale = !holder.isAlive && holder.ageSeconds > terms.ttlSeconds;
  if (terms.onConflict !== "steal" || !isStale) throw conflict(path, holder, terms);
  // When several runs try to steal it, the system's file lock lets one win.
  // It also reveals a holder in another container, whose pid means nothing here.
  if (!file.tryLockSync(true)) throw conflict(path, { ...holder, pid: undefined, isAlive: true }, terms);
  if (isStillAt(path, file)) Deno.removeSync(path);
}

function tryCreate(path: string): Deno.FsFile | undefined {
  try {
    return Deno.openSync(path, { write: true, createNew: true });
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return undefined;
    throw error;
  }
}

/** A lock file that this process holds. */
export class Lock implements Disposable {
  readonly #content = `pid=${Deno.pid}\nstarted=${Math.floor(Date.now() / 1000)}\n`;

  private constructor(private readonly path: string, private readonly file: Deno.FsFile) {
    heldLocks.add(this);
  }

  /** Takes the lock at an absolute path, or refuses with who holds it. */
  static take(path: string, terms: Omit<LockConfig, "path">): Lock {
    try {
      Deno.mkdirSync(dirname(path), { recursive: true });
      for (let round = 0; round < 100; round++) {
        const file = tryCreate(path);
        const lock = file && new Lock(path, file);
        if (!lock) clearStale(path, terms);
        else if (lock.#claim()) return lock;
      }
      throw new Error("it keeps changing hands");
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw new Refusal(
        `cannot take the lock ${path}: ${reasonOf(error)}`,
        "point lock.path at a file of its own, in a writable folder",
      );
    }
  }

  /** Fills the new file. Returns false if another run stole it first, which a very short TTL allows. */
  #claim(): boolean {
    attempt(() => this.file.lockSync(true));
    writeAll(this.file, new TextEncoder().encode(this.#content));
    if (isStillAt(this.path, this.file)) return true;
    this[Symbol.dispose]();
    return false;
  }

  /** Removes the file, but only while it is still this one's. */
  [Symbol.dispose](): void {
    if (!heldLocks.delete(this)) return;
    attempt(() => {
      if (isStillAt(this.path, this.file) && Deno.readTextFileSync(this.path) === this.#content) {
        Deno.removeSync(this.path);
      }
    });
    this.file.close();
  }
}
