// Who listens where, in the network namespace of a process. Nothing here sends anything to a listener.
import { Buffer } from "node:buffer";
import { ERRNO, errno, libc } from "../../process/libc.ts";
import { type BytePath, cPath, linesOf, system } from "../system.ts";
import { canonicalHost, hostFrom, type IpAddress, isLoopback } from "./address.ts";

const TCP_LISTENING = "0A";
const UNIX_ACCEPTING = "00010000";
const UNIX_DATAGRAM = "0002";
const AF_UNIX = 1;
const DATAGRAM_NO_INHERIT = 2 | 0o2000000;
const PATH_ONLY_NO_INHERIT = 0o10000000 | 0o2000000;

/** Whether an address is one of this machine's. */
export function isLocal(pid: number, host: string): boolean {
  if (isLoopback(host)) return true;

  if (host.includes(":")) {
    return linesOf(`/proc/${pid}/net/if_inet6`).some((line) =>
      hostFrom(Buffer.from(line.slice(0, 32), "hex")) === host
    );
  }
  const routes = [...linesOf(`/proc/${pid}/net/fib_trie`)];
  return routes.some((line, at) => line.endsWith(`-- ${host}`) && routes[at + 1]?.includes("/32 host LOCAL"));
}

/** The sockets of one of the kernel's tables that take what is sent to a port. */
function boundTo(pid: number, table: string, port: number): { host: string; inode: string }[] {
  const found = [];

  for (const line of linesOf(`/proc/${pid}/net/${table}`).drop(1)) {
    const [, local, remote, state, , , , , , inode] = line.trim().split(/\s+/);
    // Listeners come first, and thousands of connections may follow.
    if (table.startsWith("tcp") && state !== TCP_LISTENING) break;

    const [host, localPort] = local.split(":");
    if (parseInt(localPort, 16) !== port || !remote.endsWith(":0000")) continue;
    found.push({ host: hostFrom(Buffer.from(host, "hex").swap32()), inode });
  }
  return found;
}

/** The inodes of the sockets that would get what is sent to a local address. */
export function ipListeners(pid: number, protocol: "tcp" | "udp", address: IpAddress): string[] {
  const host = { "0.0.0.0": "127.0.0.1", "::": "::1" }[address.host] ?? canonicalHost(address.host);
  const isIpv6 = host.includes(":");
  const sockets = (isIpv6 ? ["6"] : ["", "6"]).flatMap((suffix) => boundTo(pid, protocol + suffix, address.port));

  // The kernel prefers the most exact one.
  for (const wanted of isIpv6 ? [host, "::"] : [host, "0.0.0.0", "::"]) {
    const fitting = sockets.filter((socket) => socket.host === wanted);
    if (fitting.length > 0) return fitting.map(({ inode }) => inode);
  }
  return [];
}

/** The inodes of the sockets that listen under an abstract name. */
export function abstractListeners(pid: number, name: string): string[] {
  // The table shows each zero byte as @, and has a line break in a name as it is.
  const shown = `@${name.replaceAll("\0", "@")}`.split("\n")[0];

  return [...linesOf(`/proc/${pid}/net/unix`)].flatMap((line) => {
    const [, flags, type, inode, path] = line.match(/^\S+ \S+ \S+ (\S+) (\S+) \S+ +(\d+) (.*)$/s) ?? [];
    return path === shown && (flags === UNIX_ACCEPTING || type === UNIX_DATAGRAM) ? inode : [];
  });
}

/**
 * Whether a socket file has a socket behind it. The kernel's table will not do: a socket that was mounted into a
 * container is not in it. Aiming a datagram socket at the file tells, and its listener notices nothing.
 */
export function isSocketFileLive(path: BytePath): boolean {
  // Through a descriptor, since an address has room for only 108 bytes.
  const file = libc.open(cPath(path), PATH_ONLY_NO_INHERIT);
  const probe = system.socket(AF_UNIX, DATAGRAM_NO_INHERIT, 0);
  const address = Buffer.from(`\x01\0/proc/self/fd/${file}\0`);

  const isRefused = system.connect(probe, address, address.length) < 0 && errno() === ERRNO.ECONNREFUSED;
  libc.close(probe);
  libc.close(file);
  return !isRefused;
}
