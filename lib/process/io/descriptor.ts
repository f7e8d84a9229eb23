// Reading and writing raw file descriptors without blocking the lane. Deno's own API opens neither a terminal nor a
// socket without permissions that test code must not have.
import { getSystemErrorName } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { ERRNO, errno, libc } from "../libc.ts";
import { C, io } from "./calls.ts";

const READABLE = 1; // POLLIN
const WRITABLE = 4; // POLLOUT

/** Someone who waits for a descriptor. */
interface Waiter {
  descriptor: Descriptor;
  event: number;
  resume(): void;
}

const waiters = new Set<Waiter>();
/** A pipe that makes the pending `poll` return, so that it can start again with other descriptors. */
let alarm: Int32Array<ArrayBuffer> | undefined;
let isPolling = false;
let isAlarmRinging = false;

/** The result of a C call, or a refusal that says what could not be done. */
export function succeeded(result: number, purpose: string): number {
  if (result >= 0) return result;
  throw new Refusal(
    `cannot ${purpose}: ${getSystemErrorName(-errno())}`,
    "raise the limit on open files (ulimit -n) or lower --jobs, and check that this machine allows it",
  );
}

function closeOnExec(fd: number): void {
  libc.ioctl(fd, C.FIOCLEX, null);
}

/** The `struct pollfd` of each descriptor: two words, of which the second's upper half is the answer. */
function pollList(entries: readonly (readonly [fd: number, event: number])[]): Int32Array<ArrayBuffer> {
  return new Int32Array(entries.flat());
}

/** One `poll` serves all waiters, since Deno has few threads for such calls. */
async function pollWhileNeeded(alarmFd: number): Promise<void> {
  isPolling = true;
  while (waiters.size > 0) {
    const polled = [...waiters];
    const list = pollList([...polled.map(({ descriptor, event }) => [descriptor.fd, event] as const), [
      alarmFd,
      READABLE,
    ]]);
    await io.poll(list, BigInt(polled.length + 1), -1);

    if (isAlarmRinging) libc.read(alarmFd, new Uint8Array(1), 1n);
    isAlarmRinging = false;
    polled.forEach((waiter, index) => {
      if (list[2 * index + 1] >>> 16 !== 0 && waiters.delete(waiter)) waiter.resume();
    });
  }
  isPolling = false;
}

function restartPoll(): void {
  if (!alarm) {
    const ends = new Int32Array(2);
    succeeded(io.pipe(ends), "open a pipe");
    ends.forEach(closeOnExec);
    alarm = ends;
  }

  if (!isPolling) return void pollWhileNeeded(alarm[0]);
  if (!isAlarmRinging) libc.write(alarm[1], new Uint8Array(1), 1n);
  isAlarmRinging = true;
}

/** An open descriptor, which no command inherits. Unless it is a socket, it must be in non-blocking mode. */
export class Descriptor {
  isClosed = false;

  constructor(readonly fd: number, private readonly isSocket = false) {
    closeOnExec(fd);
  }

  #when(event: number): Promise<void> {
    if (this.isClosed) return Promise.resolve();
    return new Promise((resume) => {
      waiters.add({ descriptor: this, event, resume });
      restartPoll();
    });
  }

  /** Whether a read would return at once. */
  get hasInput(): boolean {
    return !this.isClosed && io.pollNow(pollList([[this.fd, READABLE]]), 1n, 0) > 0;
  }

  /** Resolves when there is something to read, or when it is closed. */
  whenReadable(): Promise<void> {
    return this.#when(READABLE);
  }

  /** The next bytes. Undefined at the end, after an error and once closed. */
  async read(): Promise<Uint8Array | undefined> {
    const buffer = new Uint8Array(32 * 1024);
    while (true) {
      await this.whenReadable();
      if (this.isClosed) return undefined;

      const size = libc.read(this.fd, buffer, BigInt(buffer.length));
      if (size > 0) return buffer.subarray(0, size);
      if (size === 0 || !isTransient()) return undefined;
    }
  }

  /** Writes all the bytes, unless the other side goes away first. */
  async write(bytes: Uint8Array): Promise<void> {
    for (let rest = bytes as Uint8Array<ArrayBuffer>; rest.length > 0 && !this.isClosed;) {
      const length = BigInt(rest.length);
      const size = this.isSocket ? io.send(this.fd, rest, length, C.MSG_DONTWAIT) : libc.write(this.fd, rest, length);

      if (size >= 0) rest = rest.subarray(size);
      else if (isTransient()) await this.#when(WRITABLE);
      else return;
    }
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    libc.close(this.fd);

    for (const waiter of waiters) {
      if (waiter.descriptor === this && waiters.delete(waiter)) waiter.resume();
    }
    if (isPolling) restartPoll();
  }
}

function isTransient(): boolean {
  return errno() === C.EAGAIN || errno() === ERRNO.EINTR;
}
