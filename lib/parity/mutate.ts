// Seeded variations of input files.
import { createHash } from "node:crypto";
import { linesOf, toBytes, toByteText, tokensOf } from "./pieces.ts";

/** Gives a whole number from 0 up to, but not including, a limit. */
type Dice = (limit: number) => number;

/** Changes byte text in one way. It may leave it as it is, where it finds nothing to change. */
type Mutation = (text: string, roll: Dice) => string;

/** Numbers at the edges of common types and formats. */
const NUMBERS = (
  "0 -0 -1 00 1.0 0.1 1e2 1e-7 255 256 65536 2147483648 -2147483649 4294967296 " +
  "9007199254740993 9223372036854775808 1e17 1e309 1e-400"
).split(" ");

/** Characters that parsers treat specially, and text in and out of UTF-8. */
const ODD_TEXT = [..."\0\t\n\r \"'\\/,:;#%-=<>[]{}\x1b\x7f\xff", "\r\n", "\\u0000", "\\ud800"]
  .concat(["é", "\u2028", "\ufeff", "😀"].map((char) => toByteText(new TextEncoder().encode(char))));

function pick<T>(items: readonly T[], roll: Dice): T {
  return items[roll(items.length)];
}

/** A mutation that replaces one piece among those that fit. */
function replacing(
  split: (text: string) => string[],
  fits: RegExp,
  change: (piece: string, roll: Dice, all: readonly string[]) => string,
): Mutation {
  return (text, roll) => {
    const pieces = split(text);
    const places = [...pieces.keys()].filter((index) => fits.test(pieces[index]));
    if (places.length === 0) return text;

    const place = pick(places, roll);
    return pieces.with(place, change(pieces[place], roll, pieces)).join("");
  };
}

function insertOddText(text: string, roll: Dice): string {
  const at = roll(text.length + 1);
  return text.slice(0, at) + pick(ODD_TEXT, roll) + text.slice(at);
}

function changeByte(text: string, roll: Dice): string {
  const at = roll(text.length);
  return text.slice(0, at) + String.fromCharCode(roll(256)) + text.slice(at + 1);
}

const ANY = /[^]/;
const edgeNumber = replacing(tokensOf, /^-?\d/, (_, roll) => pick(NUMBERS, roll));
const oddWord = replacing(tokensOf, /^[A-Za-z]/, insertOddText);

/** Puts a character that needs no escape into a quoted string. */
const oddString = replacing(
  (text) => text.split(/("(?:[^"\\\n]|\\.){0,10000}")/),
  /^".*"$/,
  (quoted, roll) => `"${pick(ODD_TEXT.filter((odd) => !/^[\0-\x1f"]|^\\$/.test(odd)), roll)}${quoted.slice(1)}`,
);

/** Those that tend to keep the syntax stand more than once: an input that every target rejects tells little. */
const MUTATIONS: readonly Mutation[] = [
  edgeNumber,
  edgeNumber,
  edgeNumber,
  edgeNumber,
  oddString,
  oddString,
  oddString,
  oddWord,
  replacing(tokensOf, /^\w/, (_, roll, all) => pick(all, roll)),
  replacing(tokensOf, ANY, () => ""),
  replacing(tokensOf, ANY, (token) => token + token),
  replacing(linesOf, ANY, () => ""),
  replacing(linesOf, ANY, (line, roll, all) => pick(all, roll) + line),
  insertOddText,
  changeByte,
  (text, roll) => text.slice(0, roll(text.length)),
];

/** Rolls that depend on nothing but the seed, on any machine. */
function diceFor(seed: string): Dice {
  let rolls = 0;
  return (limit) => createHash("sha256").update(`${seed} ${rolls++}`).digest().readUInt32BE() % Math.max(limit, 1);
}

/** One of several things, as the seed decides. */
export function pickBySeed<T>(items: readonly T[], seed: string): T {
  return pick(items, diceFor(`pick ${seed}`));
}

/** An input with a change or two. The same seed gives the same result, which is never the input itself. */
export function mutate(input: Uint8Array, seed: string): Uint8Array {
  const roll = diceFor(seed);
  const original = toByteText(input);
  let text = original;
  do text = pick(MUTATIONS, roll)(text, roll); while (text === original || roll(4) === 0);
  return toBytes(text);
}
