// /proc/PID/environ shows only what a process was started with. What it has set since is behind C's `environ`.
import { Buffer } from "node:buffer";
import { attempt } from "../../base/files.ts";
import { memoryLayoutOf, readLink, readLongProcFile } from "../../process/linux/procfs.ts";
import { RemoteMemory } from "../../process/linux/remote_memory.ts";

const DYNAMIC_SYMBOLS = 11; // SHT_DYNSYM
const RELOCATABLE = 3; // ET_DYN
const SYMBOL_SIZE = 24;

/** Where a file defines `environ`: at this address, or this far from where the file is loaded. */
interface Definition {
  value: bigint;
  isRelative: boolean;
}

const definitions = new Map<string, Definition | undefined>();

/** Looks for `environ` in the dynamic symbols of a 64-bit ELF file. */
function readDefinition(path: string): Definition | undefined {
  using file = Deno.openSync(path);
  const read = (offset: bigint, length: number | bigint): Buffer => {
    const bytes = Buffer.alloc(Number(length));
    file.seekSync(offset, Deno.SeekMode.Start);
    file.readSync(bytes);
    return bytes;
  };

  const header = read(0n, 64);
  if (header.toString("latin1", 0, 5) !== "\x7fELF\x02") return undefined;
  const sections = Array.from({ length: header.readUInt16LE(60) }, (_, index) => {
    return read(header.readBigUInt64LE(40) + BigInt(index * 64), 64);
  });
  const contentOf = (section: Buffer): Buffer => read(section.readBigUInt64LE(24), section.readBigUInt64LE(32));

  const table = sections.find((section) => section.readUInt32LE(4) === DYNAMIC_SYMBOLS)!;
  const symbols = contentOf(table);
  const names = contentOf(sections[table.readUInt32LE(40)]).toString("latin1");

  for (let at = 0; at < symbols.length; at += SYMBOL_SIZE) {
    const isDefinedHere = symbols.readUInt16LE(at + 6) !== 0;
    if (isDefinedHere && names.startsWith("environ\0", symbols.readUInt32LE(at))) {
      return { value: symbols.readBigUInt64LE(at + 8), isRelative: header.readUInt16LE(16) === RELOCATABLE };
    }
  }
  return undefined;
}

function definitionIn(path: string): Definition | undefined {
  if (!definitions.has(path)) definitions.set(path, attempt(() => readDefinition(path)));
  return definitions.get(path);
}

/** A program that defines the variable has moved it there from the C library. */
function addressOfEnviron(pid: number): bigint | undefined {
  const maps = readLongProcFile(`/proc/${pid}/maps`);
  const loaded = [...maps.matchAll(/^(\w+)-\w+ \S+ 0+ \S+ \d+ +(\/.*)$/gm)];
  const program = readLink(`/proc/${pid}/exe`);

  for (const isWanted of [(path: string) => path === program, (path: string) => /\/(?:libc[.-]|ld-musl)/.test(path)]) {
    const [, start, path] = loaded.find(([, , path]) => isWanted(path)) ?? [];
    const definition = path && definitionIn(path);
    if (definition) return definition.value + (definition.isRelative ? BigInt(`0x${start}`) : 0n);
  }
  return undefined;
}

/** Only the last answer is kept. A runner's children are copies of it until they start a program, so it often fits. */
let last: { layout: string; address: bigint | undefined } | undefined;

/** Reading a process's map of memory is slow. Where its code, stack, data and heap begin tells whether it is new. */
function knownAddressOfEnviron(pid: number): bigint | undefined {
  const layout = memoryLayoutOf(pid);
  if (layout === undefined) return undefined;

  // Until a program's libraries are loaded, the variable may not be found.
  if (last?.layout !== layout || last.address === undefined) last = { layout, address: addressOfEnviron(pid) };
  return last.address;
}

/** The value that a variable has now in a process; undefined if it has none, or that cannot be read. */
export function liveVariable(pid: number, name: string): string | undefined {
  const address = knownAddressOfEnviron(pid);
  if (address === undefined) return undefined;

  const memory = new RemoteMemory(pid);
  const prefix = `${name}=`;
  return attempt(() => {
    // From the end only for speed: what a process has set itself comes last.
    const entry = memory.pointers(memory.word(address)).findLast((at) => memory.byteString(at).startsWith(prefix));
    return entry === undefined ? undefined : memory.string(entry).slice(prefix.length);
  });
}
