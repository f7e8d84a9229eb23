import { attempt, entriesOf } from "../../base/files.ts";
import { ERRNO } from "../../process/libc.ts";
import { quietError } from "../quiet.ts";
import type { Refused, Ruling } from "../ruling.ts";
import { type BytePath, entryOf, toText } from "../system.ts";
import { CHANGE_TIMES, type FileChange, TRUNCATE } from "./calls.ts";
import { isHarmlessToWrite, isOwnTerminal } from "./devices.ts";
import type { OwnedFiles } from "./owned_files.ts";
import type { Place } from "./resolve.ts";

type Change<Kind> = Extract<FileChange, { kind: Kind }>;

/** The error of a call that needs something to be at a place where nothing is. */
function absence({ exists, error }: Place): Ruling {
  return exists ? undefined : { error: error ?? ERRNO.ENOENT };
}

/**
 * Decides on the changes to files of one thread. Outside what the test owns, a call that would fail anyway is given
 * its error here: were it let through, the file might have appeared by then.
 */
export class FileJudge {
  constructor(private readonly files: OwnedFiles, private readonly pid: number) {}

  judge(change: FileChange): Ruling {
    switch (change.kind) {
      case "open":
        return this.#open(change);
      case "create":
        return this.create(change.place, change.isFolder);
      case "delete":
        return this.#delete(change);
      case "alter":
        return this.#alter(change);
      case "link":
        return this.#link(change);
      case "rename":
        return this.#rename(change);
    }
  }

  /** Decides on a new entry. */
  create(place: Place, isFolder = false): Ruling {
    if (this.#owns(place)) return this.#note(place);
    if (place.error) return { error: place.error };
    if (place.exists) return { error: ERRNO.EEXIST };

    const { path } = place;
    if (!this.files.mayCreate(path)) {
      return isFolder && this.files.isOnTheWay(path) ? undefined : this.#refuse("create", path);
    }

    // A cache that others share must not become this test's, to be removed with it.
    const error = quietError({ kind: "file", pid: this.pid, subject: path });
    if (error) return { error };
    return this.#note(place);
  }

  /** Also for what exists, since that may be gone by the time that the call runs. */
  #note({ path, error }: Place): undefined {
    if (path !== "" && !error) this.files.noteCreation(this.pid, path);
  }

  #owns({ path, exists }: Place): boolean {
    return path === "" ? exists : this.files.owns(path);
  }

  #mayRemove(place: Place): boolean {
    return this.#owns(place) && !this.files.mustKeep(place.path);
  }

  #refuse(action: string, path: BytePath): Refused {
    const error = quietError({ kind: "file", pid: this.pid, subject: path });
    if (error) return { error };

    const subject = toText(path);
    return { error: ERRNO.EACCES, breach: { action, subject, allowedBy: { key: "write", value: subject } } };
  }

  #open({ place, creates, isExclusive, action }: Change<"open">): Ruling {
    if (creates && !place.exists) return this.create(place);
    if (this.#owns(place)) return creates ? this.#note(place) : undefined;
    if (!place.exists) return absence(place);
    if (isExclusive) return { error: ERRNO.EEXIST };
    if (action === undefined || isHarmlessToWrite(this.pid, place)) return undefined;

    return entryOf(place.path)?.isFolder ? { error: ERRNO.EISDIR } : this.#refuse(action, place.path);
  }

  #delete({ place, isFolder }: Change<"delete">): Ruling {
    if (this.#mayRemove(place)) return void this.files.created.settlePath(place.path);
    if (!place.exists) return absence(place);

    // Tools prune the empty folders above a file by trying each one in turn.
    const isFull = isFolder && attempt(() => entriesOf(toText(place.path)).length > 0);
    return isFull ? { error: ERRNO.ENOTEMPTY } : this.#refuse("delete", place.path);
  }

  #alter({ place, action }: Change<"alter">): Ruling {
    if (this.#owns(place)) return undefined;
    if (!place.exists) return absence(place);

    const isHarmless = action === CHANGE_TIMES || action === TRUNCATE
      ? place.path.startsWith("/dev/") && isHarmlessToWrite(this.pid, place)
      : isOwnTerminal(this.pid, place.path);
    if (isHarmless) return undefined;

    const error = action === CHANGE_TIMES && quietError({ kind: "times", pid: this.pid, subject: place.path });
    return error ? { error } : this.#refuse(action, place.path);
  }

  #link({ source, place }: Change<"link">): Ruling {
    if (!source.exists) return absence(source);
    if (this.#owns(source) || place.exists || place.error) return this.create(place);

    // A second name for a file outside would let the test change it unseen.
    if (!this.#owns(place) && !this.files.mayCreate(place.path)) return this.#refuse("create", place.path);
    return { error: quietError({ kind: "link", pid: this.pid, subject: source.path })! };
  }

  #rename({ source, place, keepsTarget, swaps }: Change<"rename">): Ruling {
    const natural = absence(source) ?? (swaps || place.error ? absence(place) : undefined);
    if (natural) return natural;
    if (keepsTarget && place.exists) return { error: ERRNO.EEXIST };
    if (!this.#mayRemove(source)) return this.#refuse("move", source.path);

    if (place.exists && !this.#owns(place)) return this.#refuse("replace", place.path);
    const refused = place.exists ? undefined : this.create(place);
    if (refused) return refused;

    if (swaps) this.files.noteCreation(this.pid, source.path, true);
    else this.files.created.settlePath(source.path);
    if (this.#owns(place)) this.files.noteCreation(this.pid, place.path, true);
    return undefined;
  }
}
