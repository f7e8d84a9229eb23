// TCP on 127.0.0.1, and on no other address.
import { Refusal } from "../../base/errors.ts";
import { sleep } from "../../base/time.ts";
import { C, io } from "./calls.ts";
import { Descriptor, succeeded } from "./descriptor.ts";

const AF_INET = 2;
const SOCK_STREAM = 1;
const ADDRESS_BYTES = 16;

/** Below the range from which systems pick ports by themselves, so that no connection takes one by chance. */
const RESERVABLE = { first: 20000, pairs: 6000 };

function addressOf(port: number): Uint8Array<ArrayBuffer> {
  const address = new Uint8Array(ADDRESS_BYTES);
  const family = Deno.build.os === "darwin" ? [ADDRESS_BYTES, AF_INET] : [AF_INET, 0];
  address.set([...family, port >> 8, port & 0xff, 127, 0, 0, 1]);
  return address;
}

function openSocket(): Descriptor {
  return new Descriptor(succeeded(io.socket(AF_INET, SOCK_STREAM, 0), "open a socket"), true);
}

function boundTo(port: number): Descriptor | undefined {
  const socket = openSocket();
  if (io.bind(socket.fd, addressOf(port), ADDRESS_BYTES) === 0) return socket;
  socket.close();
  return undefined;
}

/** Listens on a port that the system picks. */
export function listenOnLoopback(): { listener: Descriptor; port: number } {
  const listener = openSocket();
  const address = addressOf(0);
  try {
    succeeded(io.bind(listener.fd, address, ADDRESS_BYTES), "bind a port on 127.0.0.1");
    succeeded(io.listen(listener.fd, 512), "listen on 127.0.0.1");
    succeeded(io.getsockname(listener.fd, address, new Uint32Array([ADDRESS_BYTES])), "learn a server's port");
  } catch (error) {
    listener.close();
    throw error;
  }
  return { listener, port: address[2] << 8 | address[3] };
}

/** The next connection. Undefined once the listener is closed. */
export async function acceptFrom(listener: Descriptor): Promise<Descriptor | undefined> {
  while (true) {
    await listener.whenReadable();
    if (listener.isClosed) return undefined;

    const fd = io.accept(listener.fd, null, null);
    if (fd >= 0) return new Descriptor(fd, true);
    // Out of descriptors. The client waits until another connection has ended.
    await sleep(0.01);
  }
}

/** Ends a connection so that the other side gets ECONNRESET. */
export function resetConnection(connection: Descriptor): void {
  if (!connection.isClosed) io.setsockopt(connection.fd, C.SOL_SOCKET, C.SO_LINGER, new Int32Array([1, 0]), 8);
  connection.close();
}

/**
 * Finds a free port, and keeps other tests off it until `lock` is closed. The port itself must stay free for the tool,
 * so ports come in pairs: whoever has bound the odd one owns the even one. That holds between runs too.
 */
export function reservePort(): { port: number; lock: Descriptor } {
  const start = crypto.getRandomValues(new Uint32Array(1))[0];
  for (let tried = 0; tried < RESERVABLE.pairs; tried++) {
    const port = RESERVABLE.first + 2 * ((start + tried) % RESERVABLE.pairs);
    const lock = boundTo(port + 1);
    const trial = lock && boundTo(port);
    trial?.close();

    if (lock && trial) return { port, lock };
    lock?.close();
  }
  throw new Refusal("there is no free port on 127.0.0.1 from 20000 to 31999", "check that loopback is up");
}
