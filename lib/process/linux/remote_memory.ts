import { Buffer } from "node:buffer";
import { errno } from "../libc.ts";
import { linux } from "./syscalls.ts";

const PAGE = 4096n;
/** Far above what the kernel accepts; it only bounds a walk through garbage. */
const MOST_BYTES = 16 * 1024 * 1024;

const page = new Uint8Array(Number(PAGE));
const pageView = new DataView(page.buffer);
const pageBuffer = Buffer.from(page.buffer);
const decoder = new TextDecoder();
const pageAddress = BigInt(Deno.UnsafePointer.value(Deno.UnsafePointer.of(page)));
const local = new BigUint64Array([pageAddress, PAGE]);
const remote = new BigUint64Array(2);

/** Another process's memory could not be read. */
export class UnreadableMemory extends Error {
  constructor(readonly errno: number) {
    super(`process_vm_readv failed with errno ${errno}`);
  }
}

/** Reads the arguments of a held system call from the memory of its process. */
export class RemoteMemory {
  /** Instances share one buffer. This one's page is in it. */
  static #owner?: RemoteMemory;
  #loaded = -1n;

  constructor(private readonly pid: number, private readonly pointerSize: 4 | 8 = 8) {}

  /** Whether this machine allows such reads at all. */
  static isAvailable(): boolean {
    remote.set([pageAddress, 1n]);
    return linux.process_vm_readv(Deno.pid, local, 1n, remote, 1n, 0n) === 1;
  }

  /** Loads the page that holds an address, and returns the offset in it. The next page may not be mapped. */
  #load(address: bigint): number {
    const start = address - address % PAGE;
    if (start !== this.#loaded || RemoteMemory.#owner !== this) {
      RemoteMemory.#owner = this;
      this.#loaded = -1n;
      remote[0] = start;
      remote[1] = PAGE;
      if (linux.process_vm_readv(this.pid, local, 1n, remote, 1n, 0n) < 0) throw new UnreadableMemory(errno());
      this.#loaded = start;
    }
    return Number(address - start);
  }

  /** The C string at an address. */
  string(address: bigint): string {
    const earlier: Uint8Array[] = [];
    for (let length = 0; length < MOST_BYTES;) {
      const offset = this.#load(address + BigInt(length));
      const end = page.indexOf(0, offset);
      if (end >= 0) {
        const last = page.subarray(offset, end);
        return decoder.decode(earlier.length === 0 ? last : Buffer.concat([...earlier, last]));
      }
      earlier.push(page.slice(offset));
      length += page.length - offset;
    }
    return "";
  }

  /** The C string at an address with one character for each byte, since a file's name need not be UTF-8. */
  byteString(address: bigint): string {
    let text = "";
    while (text.length < MOST_BYTES) {
      const offset = this.#load(address + BigInt(text.length));
      const end = page.indexOf(0, offset);
      text += pageBuffer.toString("latin1", offset, end < 0 ? page.length : end);
      if (end >= 0) break;
    }
    return text;
  }

  /** A copy of some bytes. */
  bytes(address: bigint, length: number): Buffer {
    const copy = Buffer.alloc(length);
    for (let done = 0; done < length;) {
      const offset = this.#load(address + BigInt(done));
      done += pageBuffer.copy(copy, done, offset);
    }
    return copy;
  }

  /** The pointer-sized number at an aligned address. */
  word(address: bigint): bigint {
    const offset = this.#load(address);
    return this.pointerSize === 8 ? pageView.getBigUint64(offset, true) : BigInt(pageView.getUint32(offset, true));
  }

  /** The strings of a null-terminated array, such as argv. */
  strings(address: bigint): string[] {
    const pointers: bigint[] = [];
    for (let at = address; at !== 0n && pointers.length < MOST_BYTES / 8; at += BigInt(this.pointerSize)) {
      const pointer = this.word(at);
      if (pointer === 0n) break;
      pointers.push(pointer);
    }
    return pointers.map((pointer) => this.string(pointer));
  }
}
