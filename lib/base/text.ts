const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]/g;
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])?/g;

const SURROGATE = /[\ud800-\udfff]/;

/** Characters that look like nothing, or like a plain space. */
const INVISIBLE = /[\xa0\xad\u2000-\u200f\u202a-\u202f\u205f-\u2069\u3000\ufeff]/g;

/** Writes those characters as `\u00a0`, so that two texts that differ also look different. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Spells out control characters, so that a tool's output cannot drive a terminal or break a report. */
export function printable(text: string): string {
  return text.toWellFormed().replace(UNPRINTABLE, (char) => {
    if (char === "\r") return "\\r";
    const hex = char.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, "0")}`;
  });
}

/** Removes colours and other terminal escape sequences. */
export function stripEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPE_SEQUENCE, "") : text;
}

/** One word as a POSIX shell would need it. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command line that can be pasted into a shell. */
export function shellLine(argv: readonly string[]): string {
  return argv.map(shellWord).join(" ");
}

/** `3 tests`, `1 test`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** Cuts text to a length, marking the cut. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** A value as a short one-line literal. */
export function quote(value: unknown, length = 200): string {
  const isData = typeof value === "string" || Array.isArray(value) || value?.constructor === Object;
  try {
    if (isData) return clip(visible(JSON.stringify(value)), length);
  } catch {
    // Cyclic, or holds a bigint: inspect copes with both.
  }
  return clip(Deno.inspect(value, { breakLength: Infinity, depth: 2 }), length);
}

/** Puts a prefix before every line. */
export function indent(text: string, prefix: string): string {
  return text.split("\n").map((line) => (prefix + line).trimEnd()).join("\n");
}

/** Text that a RegExp matches literally. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Orders by Unicode code point, whatever the locale. */
export function compareCodePoints(left: string, right: string): number {
  // The built-in order differs only for characters that take two code units.
  if (!SURROGATE.test(left) && !SURROGATE.test(right)) return left < right ? -1 : Number(left > right);

  let index = 0;
  while (index < left.length && left[index] === right[index]) index++;
  return (left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1);
}
