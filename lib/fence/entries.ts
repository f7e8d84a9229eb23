// The entries of `write` and `connect`, as users write them.
import { resolve } from "node:path";
import type { Ownership } from "./settings.ts";
import { canonicalHost, ipVersion } from "./sockets/address.ts";

/** Why an entry cannot be understood. */
export interface EntryFlaw {
  what: string;
  fix: string;
}

/** An entry of `connect`. A host is `*`, `localhost` or an IP address, and no port means any. */
export type ConnectRule =
  | { kind: "anything" }
  | { kind: "ip"; host: string; port?: number }
  | { kind: "path"; path: string }
  | { kind: "abstract"; name: string };

const CONNECT_FORMS = `write "localhost:5432", "localhost:*", "10.0.0.7:22", "*:443", "/path/of.sock", "@name" or "*"`;

/** Whether a part of a path is a pattern. */
export function isGlob(text: string): boolean {
  return /[*?[{]/.test(text);
}

/** An entry as an absolute path. */
export function absoluteEntry(entry: string, { root, home }: Pick<Ownership, "root" | "home">): string {
  return /^~(?:\/|$)/.test(entry) ? resolve(home, `.${entry.slice(1)}`) : resolve(root, entry);
}

/** What is wrong with an entry of `write`, if anything. */
export function writeEntryFlaw(entry: string): EntryFlaw | undefined {
  if (entry.trim() === "" || entry !== entry.trim() || /[\0\n]/.test(entry) || /^\w+:\/\//.test(entry)) {
    return { what: "is not a path", fix: `write, say, "build" or "~/.cache/mytool"` };
  }
  if (/\$[{(A-Za-z_]|\{\{/.test(entry)) {
    return { what: "has a variable, which is not expanded here", fix: "start from the repo root, from / or from ~/" };
  }
  if (/^~[^/]/.test(entry)) return { what: "names another user's home", fix: "write that path in full" };
  if (entry.startsWith("!")) return { what: "is a negation", fix: "list only what may be changed" };

  if (/[[\]{}]/.test(entry.replace(/\[[^\]/]+\]/g, "").replace(/\{[^{}]*\}/g, ""))) {
    return { what: "has a bracket or a brace without its partner", fix: "close it, or write ? in its place" };
  }
  if (/[*?[{].*\/\.\.(?:\/|$)/.test(entry)) return { what: "has .. after a wildcard", fix: "write it without the .." };
  return undefined;
}

/** Reads an entry of `connect`. */
export function parseConnectEntry(entry: string): ConnectRule | EntryFlaw {
  if (entry === "*") return { kind: "anything" };
  if (/^@./.test(entry)) return { kind: "abstract", name: entry.slice(1) };

  // With a colon it is more likely a URL, and after an IP address a range.
  const [start, ...rest] = entry.split("/");
  if (rest.length > 0 && !start.includes(":") && !ipVersion(start)) {
    return writeEntryFlaw(entry) ?? { kind: "path", path: entry };
  }

  const [, bracketed, plain, portText] = entry.match(/^(?:\[([^\]]+)\]|([\w.*-]+)):(\*|\d+)$/) ?? [];
  if (portText === undefined) return { what: "is not an address", fix: CONNECT_FORMS };

  const port = portText === "*" ? undefined : Number(portText);
  if (port !== undefined && (port < 1 || port > 65535)) {
    return { what: "has no valid port", fix: "use 1 to 65535, or *" };
  }

  const host = bracketed ?? plain.toLowerCase();
  if (plain !== undefined && (host === "*" || host === "localhost")) return { kind: "ip", host, port };
  if (ipVersion(host) === (plain === undefined ? 6 : 4)) {
    return { kind: "ip", host: canonicalHost(host), port };
  }
  if (plain === undefined || !/[a-z]/.test(host)) return { what: "is not an address", fix: CONNECT_FORMS };
  return { what: "names a host, but the fence sees only addresses", fix: `write "*:${portText}", or its IP address` };
}

/** What is wrong with an entry of `connect`, if anything. */
export function connectEntryFlaw(entry: string): EntryFlaw | undefined {
  const parsed = parseConnectEntry(entry);
  return "what" in parsed ? parsed : undefined;
}
