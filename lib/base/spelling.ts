const HEX = new TextEncoder().encode("0123456789abcdef");
const [BACKSLASH, LETTER_X, TAB, NEWLINE] = [0x5c, 0x78, 0x09, 0x0a];
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function isBetween(byte: number | undefined, low: number, high: number): boolean {
  return byte !== undefined && byte >= low && byte <= high;
}

function isHexDigit(byte: number | undefined): boolean {
  return isBetween(byte, 0x30, 0x39) || isBetween(byte, 0x61, 0x66);
}

/** The length of the character at a place if it may stand as it is, and 0 if its first byte must be spelled out. */
function plainLength(bytes: Uint8Array, at: number): number {
  const first = bytes[at];
  if (first === BACKSLASH) {
    return bytes[at + 1] === LETTER_X && isHexDigit(bytes[at + 2]) && isHexDigit(bytes[at + 3]) ? 0 : 1;
  }
  if (first < 0x7f) return first >= 0x20 || first === TAB || first === NEWLINE ? 1 : 0;
  if (first < 0xc2 || first > 0xf4) return 0;

  // The second byte rules out control characters, overlong forms, surrogates and what lies past Unicode.
  const low = first === 0xc2 || first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80;
  const high = first === 0xed ? 0x9f : first === 0xf4 ? 0x8f : 0xbf;
  if (!isBetween(bytes[at + 1], low, high)) return 0;

  const length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  for (let next = 2; next < length; next++) {
    if (!isBetween(bytes[at + next], 0x80, 0xbf)) return 0;
  }
  const isBom = first === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf;
  return isBom ? 0 : length;
}

/**
 * Bytes as text that no editor or checkout changes the meaning of: control characters, CR, a BOM and whatever is not
 * UTF-8 are written `\xNN`. Different bytes always give different text.
 */
export function spellBytes(bytes: Uint8Array): string {
  const spelled = new Uint8Array(bytes.length * 4);
  let size = 0;
  for (let at = 0; at < bytes.length;) {
    const end = at + plainLength(bytes, at);
    if (end === at) {
      spelled[size++] = BACKSLASH;
      spelled[size++] = LETTER_X;
      spelled[size++] = HEX[bytes[at] >> 4];
      spelled[size++] = HEX[bytes[at++] & 15];
    }
    while (at < end) spelled[size++] = bytes[at++];
  }
  return decoder.decode(spelled.subarray(0, size));
}
