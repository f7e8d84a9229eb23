import { ERRNO, errno, libc } from "../process/libc.ts";
import { posix } from "./posix.ts";

const IS_MAC = Deno.build.os === "darwin";
const UNIX_SOCKET = 1; // AF_UNIX
const STREAM = 1; // SOCK_STREAM
const DO_NOT_WAIT = IS_MAC ? 0x80 : 0x40; // MSG_DONTWAIT
const CLOSE_ON_EXEC = IS_MAC ? 0x20006601n : 0x5451n; // FIOCLEX
const WOULD_WAIT = IS_MAC ? 35 : 11; // EAGAIN

/** The two ends of a new channel, as descriptors. A child inherits an end until a `Channel` is made of it. */
export function openChannel(): [number, number] {
  const ends = new Int32Array(2);
  if (posix.socketpair(UNIX_SOCKET, STREAM, 0, ends) < 0) throw new Error(`socketpair failed with errno ${errno()}`);
  return [ends[0], ends[1]];
}

/** Lines of JSON between the front and the keeper. Stdin and stdout cannot carry them: those are the command's. */
export class Channel<Incoming, Outgoing> {
  /** Whether the other side is gone. */
  isClosed = false;
  readonly #chunk = new Uint8Array(65536);
  readonly #decoder = new TextDecoder();
  #pending = "";

  constructor(private readonly descriptor: number) {
    libc.ioctl(descriptor, CLOSE_ON_EXEC, null);
  }

  /** Does nothing if the other side is gone. */
  send(message: Outgoing): void {
    let rest = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
    while (rest.length > 0) {
      const size = libc.write(this.descriptor, rest, BigInt(rest.length));
      if (size >= 0) rest = rest.subarray(size);
      else if (errno() !== ERRNO.EINTR) return;
    }
  }

  /** Waits for the next message; undefined once the other side is gone. */
  async next(): Promise<Incoming | undefined> {
    while (!this.isClosed && !this.#pending.includes("\n")) {
      this.#keep(await posix.recvLater(this.descriptor, this.#chunk, BigInt(this.#chunk.length), 0));
    }
    return this.#take();
  }

  /** The next message, if one has come. */
  poll(): Incoming | undefined {
    const size = posix.recv(this.descriptor, this.#chunk, BigInt(this.#chunk.length), DO_NOT_WAIT);
    if (size >= 0 || errno() !== WOULD_WAIT) this.#keep(size);
    return this.#take();
  }

  close(): void {
    libc.close(this.descriptor);
  }

  /** An error is an interruption, or a reset after which the end follows. Either way the next read tells. */
  #keep(size: number): void {
    if (size === 0) this.isClosed = true;
    if (size > 0) this.#pending += this.#decoder.decode(this.#chunk.subarray(0, size), { stream: true });
  }

  #take(): Incoming | undefined {
    const end = this.#pending.indexOf("\n");
    if (end < 0) return undefined;

    const line = this.#pending.slice(0, end);
    this.#pending = this.#pending.slice(end + 1);
    return JSON.parse(line) as Incoming;
  }
}
