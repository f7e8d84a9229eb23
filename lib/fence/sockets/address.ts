import type { Buffer } from "node:buffer";

/** An IP address in the form of `canonicalHost`, and a port. */
export interface IpAddress {
  kind: "ip";
  host: string;
  port: number;
}

/** Where a socket is. Names have one character for each byte. */
export type Address = IpAddress | { kind: "path"; path: string } | { kind: "abstract"; name: string };

const FAMILY = { unix: 1, ipv4: 2, ipv6: 10 } as const;

/** 4 or 6 for an IP address, and otherwise undefined. */
export function ipVersion(text: string): 4 | 6 | undefined {
  if (URL.canParse(`http://[${text}]`) && !text.includes("]")) return 6;
  return /^\d+(?:\.\d+){3}$/.test(text) && URL.parse(`http://${text}`)?.hostname === text ? 4 : undefined;
}

/** The one spelling of an IP address. An IPv4 address inside an IPv6 one is given as IPv4. */
export function canonicalHost(host: string): string {
  if (!host.includes(":")) return host;

  const short = new URL(`http://[${host}]`).hostname.slice(1, -1);
  const halves = short.match(/^::ffff:(\w+):(\w+)$/)?.slice(1).map((half) => parseInt(half, 16));
  return halves ? halves.flatMap((half) => [half >> 8, half & 255]).join(".") : short;
}

/** An IP address from its 4 or 16 bytes. */
export function hostFrom(bytes: Buffer): string {
  return bytes.length === 4 ? bytes.join(".") : canonicalHost(bytes.toString("hex").match(/.{4}/g)!.join(":"));
}

/** Reads a `struct sockaddr`. Undefined if it is too short, or of a family that reaches no server, such as netlink. */
export function parseAddress(bytes: Buffer): Address | undefined {
  if (bytes.length < 3) return undefined;
  const family = bytes.readUInt16LE(0);

  if (family === FAMILY.unix) {
    const name = bytes.toString("latin1", 2);
    return name[0] === "\0" ? { kind: "abstract", name: name.slice(1) } : { kind: "path", path: name.split("\0")[0] };
  }
  if (family === FAMILY.ipv4 && bytes.length >= 8) {
    return { kind: "ip", host: hostFrom(bytes.subarray(4, 8)), port: bytes.readUInt16BE(2) };
  }
  if (family === FAMILY.ipv6 && bytes.length >= 24) {
    return { kind: "ip", host: hostFrom(bytes.subarray(8, 24)), port: bytes.readUInt16BE(2) };
  }
  return undefined;
}

/** Whether an address means this machine on every machine. */
export function isLoopback(host: string): boolean {
  return host.startsWith("127.") || ["::1", "::", "0.0.0.0"].includes(host);
}

/** `10.0.0.7:22` or `[::1]:22`. */
export function showAddress({ host, port }: IpAddress): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
