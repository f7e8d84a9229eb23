import { Buffer } from "node:buffer";
import { cString, libc } from "../../process/libc.ts";
import { hasProcfs } from "../../process/linux/procfs.ts";

/** A process's arguments as C strings; none if they cannot be read. */
function commandLineOf(pid: number): Uint8Array<ArrayBuffer>[] {
  const descriptor = libc.open(cString(`/proc/${pid}/cmdline`), 0);
  if (descriptor < 0) return [];

  const chunk = Buffer.alloc(65536);
  let line = "";
  for (let size; (size = libc.read(descriptor, chunk, BigInt(chunk.length))) > 0;) {
    line += chunk.toString("latin1", 0, size);
  }
  libc.close(descriptor);
  return line.split("\0").slice(0, -1).map((word) => Uint8Array.from(Buffer.from(`${word}\0`, "latin1")));
}

/** The command's words as C strings. Deno replaces bytes that are not UTF-8, but the front's command line has them. */
export function rawArguments(argv: readonly string[], frontPid: number): Uint8Array<ArrayBuffer>[] {
  const isExact = !argv.some((word) => word.includes("\ufffd"));
  const raw = isExact || !hasProcfs() ? [] : commandLineOf(frontPid).slice(-argv.length);
  return raw.length === argv.length ? raw : argv.map(cString);
}
