// Reads a held `connect` as a connection that a fault could break.
import { asInt, type HeldCall, memoryOf, pathSeenBy } from "../../process/linux/held_call.ts";
import { nameOf } from "../areas.ts";
import { native, Obstacle, withBorrowed } from "./caller.ts";

const FAMILY = { unix: 1, ipv4: 2, ipv6: 10 } as const;
const SOCKET_LEVEL = 1;
const SOCKET_TYPE = 3;
const STREAM = 1;

/** The C library asks these in passing, and does without them. */
const SYSTEM_SOCKETS = /^\/(?:var\/)?run\/(?:nscd|systemd)\/|^\/dev\/log$/;

/** A UDP `connect` sends nothing; name lookups use it to choose an address. */
function isStream({ pid, args }: HeldCall): boolean {
  const descriptor = asInt(args[0]);
  try {
    return withBorrowed(pid, descriptor, (socket) => {
      const type = new Int32Array(1);
      native.getsockopt(socket, SOCKET_LEVEL, SOCKET_TYPE, type, new Int32Array([4]));
      return type[0] === STREAM;
    });
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    return true;
  }
}

function unixAddress(call: HeldCall, folder: string): string | undefined {
  const text = memoryOf(call).string(call.args[1] + 2n);
  if (text === "" || SYSTEM_SOCKETS.test(text)) return undefined;
  const path = pathSeenBy(call.pid, text);
  return nameOf(path, folder) ?? path;
}

/** The address of a stream connection, such as `127.0.0.1:80` or a socket's path. */
export function readConnection(call: HeldCall, folder: string): string | undefined {
  const bytes = memoryOf(call).bytes(call.args[1], Math.min(asInt(call.args[2]), 24));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const family = view.getUint16(0, true);
  if (!isStream(call)) return undefined;

  if (family === FAMILY.unix) return unixAddress(call, folder);
  if (family === FAMILY.ipv4) return `${bytes.subarray(4, 8).join(".")}:${view.getUint16(2)}`;
  if (family !== FAMILY.ipv6) return undefined;

  const groups = Array.from({ length: 8 }, (_, index) => view.getUint16(8 + 2 * index).toString(16));
  return new URL(`x://[${groups.join(":")}]:${view.getUint16(2)}`).host;
}
