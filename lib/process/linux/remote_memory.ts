import { Buffer } from "node:buffer";
import { errno } from "../libc.ts";
import { byteText } from "./byte_text.ts";
import { linux } from "./syscalls.ts";

const PAGE = 4096;
/** Most readers want one path. So a first read stops after this much, and only later ones take a whole page. */
const FIRST_READ = 256;
/** Far above what the kernel accepts; it only bounds a walk through garbage. */
const MOST_BYTES = 16 * 1024 * 1024;

const page = new Uint8Array(PAGE);
const pageView = new DataView(page.buffer);
const pageBuffer = Buffer.from(page.buffer);
const pageAddress = BigInt(Deno.UnsafePointer.value(Deno.UnsafePointer.of(page)));
/** Two `struct iovec`. Working on halves spares arithmetic on bigints, which is slow. */
const local = new BigUint64Array([pageAddress, BigInt(PAGE)]);
const remote = new BigUint64Array(2);
const remoteHalves = new Uint32Array(remote.buffer);

/** Another process's memory could not be read. */
export class UnreadableMemory extends Error {
  constructor(readonly errno: number) {
    super(`process_vm_readv failed with errno ${errno}`);
  }
}

/** Reads the arguments of a held system call from the memory of its process. */
export class RemoteMemory {
  /** Instances share one buffer. What this one read last is in it. */
  static #owner?: RemoteMemory;
  /** The upper and the lower half of the address of that, and its length. */
  #upper = 0;
  #lower = 0;
  #length = 0;

  constructor(private readonly pid: number, private readonly pointerSize: 4 | 8 = 8) {}

  /** Whether this machine allows such reads at all. */
  static isAvailable(): boolean {
    remote.set([pageAddress, 1n]);
    return linux.process_vm_readv(Deno.pid, local, 1n, remote, 1n, 0n) === 1;
  }

  /** Loads what is at an address, and returns its offset in the buffer. The next page may not be mapped. */
  #load(address: bigint): number {
    remote[0] = address;
    const { 0: lower, 1: upper } = remoteHalves;
    const offset = lower - this.#lower;
    if (RemoteMemory.#owner === this && upper === this.#upper && offset >= 0 && offset < this.#length) return offset;

    const isFirst = this.#length === 0;
    const inPage = lower % PAGE;
    const start = isFirst ? lower - lower % 8 : lower - inPage;
    const length = isFirst ? Math.min(FIRST_READ, PAGE - start % PAGE) : PAGE;
    remoteHalves[0] = start;
    remoteHalves[2] = length;

    RemoteMemory.#owner = undefined;
    if (linux.process_vm_readv(this.pid, local, 1n, remote, 1n, 0n) < 0) throw new UnreadableMemory(errno());
    RemoteMemory.#owner = this;
    this.#upper = upper;
    this.#lower = start;
    this.#length = length;
    return lower - start;
  }

  /** The C string at an address. */
  string(address: bigint): string {
    const text = this.byteString(address);
    return /[\x80-\xff]/.test(text) ? Buffer.from(text, "latin1").toString() : text;
  }

  /** The C string at an address with one character for each byte, since a file's name need not be UTF-8. */
  byteString(address: bigint): string {
    let text = "";
    for (let at = address; text.length < MOST_BYTES; at = address + BigInt(text.length)) {
      const offset = this.#load(at);
      let end = offset;
      while (end < this.#length && page[end] !== 0) end++;

      text += byteText(page, offset, end);
      if (end < this.#length) break;
    }
    return text;
  }

  /** A copy of some bytes. */
  bytes(address: bigint, length: number): Buffer {
    const copy = Buffer.alloc(length);
    for (let done = 0; done < length;) {
      const offset = this.#load(address + BigInt(done));
      done += pageBuffer.copy(copy, done, offset, this.#length);
    }
    return copy;
  }

  /** The pointer-sized number at an address. */
  word(address: bigint): bigint {
    const offset = this.#load(address);
    if (offset + this.pointerSize > this.#length) {
      const bytes = this.bytes(address, this.pointerSize);
      return this.pointerSize === 8 ? bytes.readBigUInt64LE() : BigInt(bytes.readUInt32LE());
    }
    return this.pointerSize === 8 ? pageView.getBigUint64(offset, true) : BigInt(pageView.getUint32(offset, true));
  }

  /** The pointers of a null-terminated array. */
  pointers(address: bigint): bigint[] {
    const pointers: bigint[] = [];
    for (let at = address; at !== 0n && pointers.length < MOST_BYTES / 8; at += BigInt(this.pointerSize)) {
      const pointer = this.word(at);
      if (pointer === 0n) break;
      pointers.push(pointer);
    }
    return pointers;
  }

  /** The strings of such an array, as of argv. */
  strings(address: bigint): string[] {
    return this.pointers(address).map((pointer) => this.string(pointer));
  }
}
