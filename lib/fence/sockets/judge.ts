import { ERRNO } from "../../process/libc.ts";
import { FileJudge } from "../files/judge.ts";
import type { OwnedFiles } from "../files/owned_files.ts";
import { resolvePath } from "../files/resolve.ts";
import { isHeldOpen } from "../processes.ts";
import { quietError } from "../quiet.ts";
import type { Refused, Ruling } from "../ruling.ts";
import type { Ownership } from "../settings.ts";
import { type BytePath, CLOCK_SLACK_MS, entryOf, linkTarget, protocolOf, toText } from "../system.ts";
import { type Address, type IpAddress, showAddress } from "./address.ts";
import { abstractText, AllowedSockets, entryFor, LOOKUP_PORT } from "./allowed.ts";
import type { SocketUse } from "./calls.ts";
import { abstractListeners, ipListeners, isLocal, isSocketFileLive } from "./listeners.ts";
import { namesAskedBy } from "./lookups.ts";

const NOBODY_LISTENS: Refused = { error: ERRNO.ECONNREFUSED };
const UNREACHABLE: Refused = { error: ERRNO.ENETUNREACH, always: true };

function breach(action: string, subject: string, entry: string): Refused {
  return { error: ERRNO.EACCES, breach: { action, subject, allowedBy: { key: "connect", value: entry } } };
}

function actionOf({ kind }: SocketUse): string {
  return kind === "connect" ? "connect to" : "send to";
}

function refuseLookup(pid: number, server: string, entry: string): Refused {
  const names = namesAskedBy(pid);
  const quiet = names.map((name) => quietError({ kind: "lookup", pid, subject: name }));
  if (names.length > 0 && !quiet.includes(undefined)) return { error: quiet[0]! };

  return breach(`look up ${names[quiet.indexOf(undefined)] ?? "a name"} at`, server, entry);
}

/** Decides on the sockets that one test binds and reaches. */
export class SocketJudge {
  readonly #allowed: AllowedSockets;
  /** The sockets that the test is known to have, as /proc names them. */
  readonly #own = new Set<string>();
  /** The paths at which it has bound one. */
  readonly #boundFiles = new Set<BytePath>();
  #firstBindAt = Infinity;

  constructor(private readonly ownership: Ownership, private readonly files: OwnedFiles) {
    this.#allowed = new AllowedSockets(ownership);
  }

  judge(pid: number, use: SocketUse): Ruling {
    if (use.addresses.length === 0) return undefined;

    // Noted now, because by the time of a connection it may be on its way from one process to another.
    const socket = linkTarget(`/proc/${pid}/fd/${use.descriptor}`);
    if (typeof socket === "string") this.#own.add(socket);
    if (use.kind === "bind") return this.#bind(pid, use.addresses[0]);
    if (this.#allowed.allowsAnything) return undefined;

    for (const address of use.addresses) {
      const refused = this.#reach(pid, use, address);
      if (refused) return refused;
    }
    return undefined;
  }

  #bind(pid: number, address: Address): Ruling {
    if (address.kind !== "path") return undefined;

    const place = resolvePath(pid, address.path, false);
    const refused = new FileJudge(this.files, pid).create(place);
    if (!place.exists && (!refused || this.ownership.mode === "report")) {
      this.#boundFiles.add(place.path);
      this.#firstBindAt = Math.min(this.#firstBindAt, Date.now());
    }
    return refused?.error === ERRNO.EEXIST ? { error: ERRNO.EADDRINUSE } : refused;
  }

  #reach(pid: number, use: SocketUse, address: Address): Ruling {
    if (address.kind === "ip") return this.#reachIp(pid, use, address);
    if (address.kind === "path") return this.#reachFile(pid, use, address.path);
    if (this.#allowed.allowsAbstract(address.name)) return undefined;

    const listener = this.#whoListens(pid, () => abstractListeners(pid, address.name));
    if (listener !== "foreign") return listener === "own" ? undefined : NOBODY_LISTENS;
    const name = `@${abstractText(address.name)}`;
    return breach(actionOf(use), `the abstract socket ${name}`, name);
  }

  #reachFile(pid: number, use: SocketUse, name: BytePath): Ruling {
    const { path, exists, error } = resolvePath(pid, name, true);
    if (!exists) return { error: error ?? ERRNO.ENOENT };
    if (path === "" || this.#isOwnSocketFile(path) || this.#allowed.allowsPath(path)) return undefined;

    const quiet = quietError({ kind: "socket", pid, subject: path });
    if (quiet) return { error: quiet };
    if (!isSocketFileLive(path)) return NOBODY_LISTENS;
    return breach(actionOf(use), `the socket ${toText(path)}`, toText(path));
  }

  /** Being allowed to write in a folder does not make the servers in it the test's own. */
  #isOwnSocketFile(path: BytePath): boolean {
    if (this.#boundFiles.has(path) || this.files.created.has(path)) return true;
    if (!this.files.owns(path)) return false;

    // Some servers bind under one name, and rename the file once they are ready.
    return (entryOf(path)?.changedAt ?? 0) >= this.#firstBindAt - CLOCK_SLACK_MS;
  }

  #reachIp(pid: number, use: SocketUse, address: IpAddress): Ruling {
    const protocolName = protocolOf(pid, use.descriptor) ?? "";
    const protocol = protocolName.includes("TCP") ? "tcp" : protocolName.startsWith("UDP") ? "udp" : undefined;
    const local = isLocal(pid, address.host);
    if (this.#allowed.allowsIp(address, local)) return undefined;

    if (local) {
      // Anything else, such as a ping, reaches no server.
      if (!protocol) return undefined;

      const listener = this.#whoListens(pid, () => ipListeners(pid, protocol, address));
      if (listener === "own") return undefined;
      // Not let through, since a firewall rule may pass the port on to a container.
      if (listener === "nobody") return protocol === "tcp" && use.kind === "connect" ? NOBODY_LISTENS : undefined;
    }

    const isLookup = address.port === LOOKUP_PORT;
    if (this.ownership.offline && (!local || isLookup)) return UNREACHABLE;

    const shown = showAddress(address);
    const quiet = use.kind === "connect" && quietError({ kind: "socket", pid, subject: `${protocol} ${shown}` });
    if (quiet) return { error: quiet };

    const subject = protocol ? `${shown} (${protocol.toUpperCase()})` : address.host;
    const entry = entryFor(address, local);
    return isLookup ? refuseLookup(pid, subject, entry) : breach(actionOf(use), subject, entry);
  }

  /** Anything but "own" takes two readings, since a table that changes while it is read can mislead. */
  #whoListens(pid: number, listeners: () => string[]): "own" | "foreign" | "nobody" {
    let inodes: string[] = [];
    for (let reading = 0; reading < 2; reading++) {
      inodes = listeners();
      if (inodes.length > 0 && inodes.every((inode) => this.#isOwn(pid, `socket:[${inode}]`))) return "own";
    }
    return inodes.length > 0 ? "foreign" : "nobody";
  }

  #isOwn(pid: number, socket: string): boolean {
    if (!this.#own.has(socket) && isHeldOpen(pid, (target) => target === socket)) this.#own.add(socket);
    return this.#own.has(socket);
  }
}
