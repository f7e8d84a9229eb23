import type { Content } from "./capture.ts";

const WINDOW_BYTES = 1024 * 1024;
const NEWLINE = 10;

/** Content of any length, a piece at a time. Pieces hold whole lines where they can, so that no match is cut in two. */
export function* lineWindows(content: Content): Generator<Uint8Array> {
  for (let start = 0; start < content.size;) {
    const window = content.slice(start, WINDOW_BYTES);
    if (window.length === 0) return;
    const length = start + window.length < content.size && window.lastIndexOf(NEWLINE) + 1 || window.length;
    yield window.subarray(0, length);
    start += length;
  }
}
