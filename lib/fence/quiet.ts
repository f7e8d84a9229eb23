// What tools try in passing and do without. It is refused, but is no breach. docs/fence.md has the same table.
import { basename } from "node:path";
import { ERRNO } from "../process/libc.ts";
import { commandOf } from "../process/linux/procfs.ts";
import type { Errno } from "./ruling.ts";
import { isOwnName } from "./sockets/lookups.ts";

/** Something that a test tries outside what it owns. */
interface Attempt {
  kind: "file" | "times" | "link" | "socket" | "lookup" | "io_uring";
  pid: number;
  /** A path, a name, or an address such as `udp 10.0.0.1:9`. */
  subject: string;
}

interface QuietRefusal {
  /** As the manual names it. */
  name: string;
  kind: Attempt["kind"];
  subject?: Pick<RegExp, "test">;
  /** A further condition on the caller's command line. */
  by?(argv: readonly string[]): boolean;
  /** What makes the tool do without; EACCES by default. */
  error?: Errno;
}

const GIT_OPTIONS_WITH_VALUE = ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];

/** Whether a git command takes the index's lock only to save what it has learned about unchanged files. */
function onlyRefreshesIndex([program, ...args]: readonly string[]): boolean {
  if (basename(program) !== "git") return false;
  const subcommand = args.find((arg, at) => !arg.startsWith("-") && !GIT_OPTIONS_WITH_VALUE.includes(args[at - 1]));
  if (subcommand !== "update-index") return ["status", "diff", "describe"].includes(subcommand ?? "");

  const rest = args.slice(args.indexOf(subcommand) + 1);
  return rest.includes("--refresh") && rest.every((arg) => arg.startsWith("-"));
}

/** Every quiet refusal. */
export const QUIET_REFUSALS: readonly QuietRefusal[] = [
  { name: "Python's bytecode cache", kind: "file", subject: /\/__pycache__(?:\/[^/]*\.pyc[^/]*)?$/ },
  { name: "The JVM's statistics", kind: "file", subject: /^\/tmp\/hsperfdata_[^/]*(?:\/\d+)?$/ },
  { name: "The font cache", kind: "file", subject: /^\/var\/cache\/fontconfig(?:\/|$)/ },
  { name: "Login records", kind: "file", subject: /^(?:(?:\/var)?\/run\/utmp|\/var\/log\/(?:wtmp|lastlog))$/ },
  { name: "The console", kind: "file", subject: /^\/dev\/console$/ },
  { name: "git's index refresh", kind: "file", subject: /\/index\.lock$/, by: onlyRefreshesIndex },
  {
    name: "git's touch of a shared object",
    kind: "times",
    subject: /\/(?:objects\/(?:[0-9a-f]{2}\/[0-9a-f]+|pack\/[^/]+\.pack)|sharedindex\.[0-9a-f]+)$/,
    by: ([program]) => /^git(?:-|$)/.test(basename(program)),
  },
  { name: "A hard link from outside", kind: "link", error: ERRNO.EXDEV },
  {
    name: "The system log",
    kind: "socket",
    subject: /^\/(?:dev\/log|run\/systemd\/journal\/[^/]+)$/,
    error: ERRNO.ECONNREFUSED,
  },
  {
    name: "Name services",
    kind: "socket",
    subject:
      /^(?:\/var)?\/(?:run\/(?:\.?nscd|nslcd|avahi-daemon\/|systemd\/(?:userdb|resolve)\/)|lib\/sss\/pipes\/nss)/,
    error: ERRNO.ECONNREFUSED,
  },
  { name: "The machine's own name", kind: "lookup", subject: { test: isOwnName }, error: ERRNO.ENETUNREACH },
  {
    name: "Deno's update check",
    kind: "lookup",
    // The resolver goes on to try the name in each search domain.
    subject: /^dl\.deno\.land(?:\.|$)/,
    by: ([program, subcommand]) => basename(program) === "deno" && subcommand !== "upgrade",
    error: ERRNO.ENETUNREACH,
  },
  { name: "Route probes", kind: "socket", subject: /^udp .*:(?:0|9|65535)$/, error: ERRNO.ENETUNREACH },
  { name: "io_uring", kind: "io_uring", error: ERRNO.ENOSYS },
];

/** The error for an attempt that is refused quietly; undefined if it is none of those. */
export function quietError({ kind, pid, subject }: Attempt): Errno | undefined {
  const found = QUIET_REFUSALS.find((entry) =>
    entry.kind === kind && (entry.subject?.test(subject) ?? true) && (entry.by?.(commandOf(pid)) ?? true)
  );
  return found && (found.error ?? ERRNO.EACCES);
}
