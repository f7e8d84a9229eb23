// When git deletes or replaces a file whose content is committed, as a checkout does, that content is not gone.
import { attempt, isFolder } from "../../base/files.ts";
import { headReader } from "../../isolation/head.ts";
import { askGit } from "../../process/git.ts";
import { areaOf, pathOf } from "../areas.ts";
import { isOnPath, type Trace } from "../points.ts";
import type { WatchedState } from "./watched_state.ts";

/** A larger file is not read for this, and counts as not committed. */
const MOST_BYTES = 16 * 1024 * 1024;

/** The id that git would give a file's bytes. */
function blobId(path: string): string {
  const bytes = Deno.readFileSync(path);
  // Importing it would slow down the start of every lane.
  // deno-lint-ignore no-process-global
  const hash = process.getBuiltinModule("node:crypto").createHash("sha1");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** The paths that git changes in a run, and no other program does. */
function changedByGitAlone({ kinds }: Trace): Set<string> {
  const changes = kinds.filter(({ operation }) => isOnPath(operation) && operation !== "open" && operation !== "read");
  const { git = [], others = [] } = Object.groupBy(
    changes,
    ({ program }) => program === "git" ? "git" : "others",
  );
  return new Set(git.map(({ subject }) => subject)).difference(new Set(others.map(({ subject }) => subject)));
}

/** Call it before a clean run. Afterwards the result names the files that were committed, and that git alone changed. */
export function watchCommitted(runFolder: string, before: WatchedState): (trace: Trace) => string[] {
  const scratch = pathOf(".", runFolder);
  const commit = isFolder(`${scratch}/.git`) ? /^[\da-f]{40}\b/.exec(headReader(scratch)())?.[0] : undefined;
  if (commit === undefined) return () => [];

  const ids = [...before]
    .filter(([name, { type, size }]) => type === "file" && size <= MOST_BYTES && areaOf(name) === ".")
    .filter(([name]) => !name.startsWith(".git/"))
    .map(([name]) => ({ name, id: attempt(() => blobId(pathOf(name, runFolder))) }));

  return (trace) => {
    // Only a command that runs git itself is sure to be allowed it by the rules.
    const changed = changedByGitAlone(trace);
    if (changed.size === 0) return [];

    const listing = askGit(scratch, ["--git-dir=.git", "ls-tree", "-r", "-z", commit]).stdout;
    const entries = new Set(listing.split("\0").map((line) => line.replace(/^\d+ blob /, "")));
    return ids.filter(({ name, id }) => changed.has(name) && entries.has(`${id}\t${name}`)).map(({ name }) => name);
  };
}
