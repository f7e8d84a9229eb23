/** Up to a page of bytes, with one character for each. Between two held calls, `Buffer` is several times slower. */
export function byteText(bytes: Uint8Array, start: number, end: number): string {
  return String.fromCharCode.apply(null, bytes.subarray(start, end) as unknown as number[]);
}
