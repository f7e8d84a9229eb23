// Inputs of any kind are handled as "byte text", in which each character stands for one byte.
import { Buffer } from "node:buffer";

/** Bytes as byte text. */
export function toByteText(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("latin1");
}

/** Byte text as bytes. */
export function toBytes(text: string): Uint8Array {
  return Buffer.from(text, "latin1");
}

/** Its lines, each with its line break. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Its numbers, words, runs of white space and other single characters. */
export function tokensOf(text: string): string[] {
  return text.match(/-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|[A-Za-z_]+|[ \t\r\n]+|[\xc2-\xf4][\x80-\xbf]{1,3}|[^]/g) ?? [];
}

/** Its characters: those of UTF-8 where it is that, and single bytes elsewhere. */
export function charactersOf(text: string): string[] {
  return text.match(/[\xc2-\xf4][\x80-\xbf]{1,3}|[^]/g) ?? [];
}
