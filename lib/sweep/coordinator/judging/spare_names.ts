// What a tool can do without, going by its name.
import type { EntryState } from "../../../isolation/folder_state.ts";

/** Names, of a file or of a folder above it, under which tools keep what they can make again. */
const CACHE = /(?:^|[/._-])_?(?:ca|py|ts)?caches?(?:$|[/._-])|\/telemetry(?:\/|$)|\.pyc$|^~\/\.npm(?:\/|$)/i;

/** Those of them that no source file has: `.cache` and `__pycache__`, but not `src/cache.js`. */
const HIDDEN_CACHE = /(?:^|\/)(?:\.|__)[^/]*cache|\.pyc$|^~\/|^\$TMPDIR\//i;

/** The records of well-known tools that do without them. Many a swept command runs one of these. */
const RECORDS: readonly RegExp[] = [
  // git's reflogs, its notes on the last command, and its examples.
  /\.git\/(?:logs(?:\/|$)|(?:ORIG_HEAD|FETCH_HEAD|AUTO_MERGE|COMMIT_EDITMSG)$|hooks\/[^/]*\.sample$)/,
  // Mercurial's caches, and its notes on the last command, which the next one replaces.
  /\.hg\/(?:w?cache\/|(?:store\/)?undo(?:\.[^/]*)?$|last-message\.txt$)/,
  // npm's index of what is installed.
  /node_modules\/\.package-lock\.json$/,
];

/** This reflog is the list of stashes. Nothing else leads to the older ones. */
const STASHES = /\.git\/logs\/refs\/stash$/;

/** Names for records of what happened. */
const LOG = /(?:^|\/)_?logs?(?:\/|$)|\.log$|[._]history$|^~\/\.local\/state(?:\/|$)/;

/** An archive among logs holds their past, which nothing brings back. */
const ARCHIVE = /\.(?:bz2|gz|lz4|tar|tgz|xz|zip|zst)$/;

/** The places for settings and for temporary files. */
const SPARE_FOLDER = /^~\/\.config(?:\/|$)|^\$TMPDIR\/|\.git\/(?:.*\/)?tmp$/;

const LOCK = /\.lock$/;

const IN_GIT = /(?:^|\/)\.git\//;

/** What the user keeps in `.git`, or in a submodule's part of it: settings, hooks and lists of files. */
const USERS_IN_GIT = /\.git\/(?:(?:modules|worktrees)\/.*\/)?(?:config(?:\.worktree)?$|description$|hooks\/|info\/)/;

/** Whether git itself keeps a file up to date, as it does `HEAD`. */
export function isGitState(path: string): boolean {
  return IN_GIT.test(path) && !USERS_IN_GIT.test(path);
}

/** What holds the user's work in `.git`: branches, tags and what is staged. */
const WORK_IN_GIT = /\/(?:refs\/(?:heads|tags)\/|(?:packed-refs|index)$)/;

/** Whether git may leave a file at any state that it saves, as it does a `HEAD` that is detached during a rebase. */
export function mayStopAtAnySave(path: string): boolean {
  return isGitState(path) && !WORK_IN_GIT.test(path);
}

/** Whether a path is named as a cache is. One that was there before the run needs a hidden name for that. */
export function isCacheName(path: string, isOld: boolean): boolean {
  if (RECORDS.some((record) => record.test(path))) return !STASHES.test(path);
  return CACHE.test(path) && (!isOld || HIDDEN_CACHE.test(path));
}

/** Whether a path is named as a log is. */
export function isLogName(path: string): boolean {
  return LOG.test(path) && !ARCHIVE.test(path) && !STASHES.test(path);
}

/** Whether this holds nothing, and is only there for later: a folder for settings, say, or a file to take locks on. */
export function isPlaceholder(path: string, { type, size }: EntryState): boolean {
  return type === "folder" ? SPARE_FOLDER.test(path) : type === "file" && size === 0 && LOCK.test(path);
}
