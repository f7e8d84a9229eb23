import { nameMatcher } from "../../base/glob.ts";
import { type ConnectRule, parseConnectEntry } from "../entries.ts";
import { PathSet } from "../files/path_set.ts";
import type { Ownership } from "../settings.ts";
import { type BytePath, toText } from "../system.ts";
import type { IpAddress } from "./address.ts";

/** The port of name servers. */
export const LOOKUP_PORT = 53;

/** What the entries of `connect` allow. */
export class AllowedSockets {
  readonly #rules: ConnectRule[];
  readonly #paths = new PathSet();
  readonly allowsAnything: boolean;

  constructor(ownership: Pick<Ownership, "connect" | "root" | "home">) {
    this.#rules = ownership.connect.map(parseConnectEntry).filter((rule) => "kind" in rule);
    this.allowsAnything = this.#rules.some(({ kind }) => kind === "anything");
    for (const rule of this.#rules) if (rule.kind === "path") this.#paths.addEntry(rule.path, ownership);
  }

  /** `isLocal` if the address is one of this machine's. */
  allowsIp({ host, port }: IpAddress, isLocal: boolean): boolean {
    return this.#rules.some((rule) => {
      if (rule.kind !== "ip") return false;
      // Whoever may reach any host must be able to find it.
      if (rule.host === "*" && port === LOOKUP_PORT) return true;
      if (rule.port !== undefined && rule.port !== port) return false;

      // A resolver on this machine passes lookups on, so it is allowed only by its number.
      if (rule.host === "localhost") return isLocal && (port !== LOOKUP_PORT || rule.port === port);
      return rule.host === "*" || rule.host === host;
    });
  }

  allowsPath(path: BytePath): boolean {
    return this.#paths.covers(path);
  }

  allowsAbstract(name: string): boolean {
    const flat = (text: string): string => text.replaceAll("/", "\n");
    return this.#rules.some((rule) =>
      rule.kind === "abstract" && nameMatcher(flat(rule.name))(flat(abstractText(name)))
    );
  }
}

/** An abstract socket's name as users write it. Some programs pad it with zero bytes. */
export function abstractText(name: string): string {
  return toText(name).replace(/\0+$/, "").replaceAll("\0", "@");
}

/** The narrowest entry that allows an address and will still do so tomorrow, when a service has moved. */
export function entryFor({ port }: IpAddress, isLocal: boolean): string {
  if (port === LOOKUP_PORT) return "*:443";
  return `${isLocal ? "localhost" : "*"}:${port || "*"}`;
}
