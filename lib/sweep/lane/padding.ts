// An archive ends in blocks of zeros, which the next member overwrites. That is appending, and loses nothing.
import { attempt } from "../../base/files.ts";
import { FileContent } from "../../process/capture.ts";

const BLOCK_BYTES = 512;
const LEAST_PADDING = 2 * BLOCK_BYTES;
const MOST_PADDING = 64 * BLOCK_BYTES;

/** The length of a file without its padding. Undefined if it has none, or nothing else. */
export function unpaddedLength(path: string, size: number): number | undefined {
  if (size <= LEAST_PADDING || size % BLOCK_BYTES !== 0) return undefined;

  const start = Math.max(0, size - MOST_PADDING);
  const tail = attempt(() => {
    using content = new FileContent(path);
    return content.slice(start, size - start);
  });
  const last = tail?.findLastIndex((byte) => byte !== 0) ?? -1;

  // Zeros in the last block that holds data may be data themselves.
  const length = start + BLOCK_BYTES * Math.ceil((last + 1) / BLOCK_BYTES);
  return last >= 0 && size - length >= LEAST_PADDING ? length : undefined;
}
