// `tolerance` in plain text: which digits are amounts, and which are names.
import { exactNumber } from "../base/exact_json.ts";

/** Digits within a name or a dotted version, as in `v1.10` or `1.10.0`, do not match. */
const NUMBER = /(?<!\w|\w\.)(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?!\.?\d)/;

/** Whether a number, with the text that follows it, is the start of a hash such as `0e12345` or `7f3a9c1`. */
function isHash(number: string, rest: string): boolean {
  const word = number + /^\w*/.exec(rest)![0];
  return /^0+e\d\d/i.test(word) || (/^[\da-f]{7,}$/i.test(word) && /[a-f]/i.test(word));
}

/** `007` and `7` are two names. `05` and `07`, or `09` and `10`, are amounts in a column. */
function differInPadding(left: string, right: string): boolean {
  const [first, second] = [left, right].map((number) => /\d+/.exec(number)![0]);
  return first.length !== second.length && [first, second].some((digits) => /^0\d/.test(digits));
}

/** Whether two texts are the same but for amounts that are at most `tolerance` apart. */
export function isCloseText(left: string, right: string, tolerance: number): boolean {
  const [ours, theirs] = [left.split(NUMBER), right.split(NUMBER)];
  if (ours.length !== theirs.length) return false;

  return ours.every((piece, index) => {
    const other = theirs[index];
    if (piece === other) return true;

    const isNumber = index % 2 === 1;
    if (!isNumber || differInPadding(piece, other)) return false;
    if (isHash(piece, ours[index + 1]) || isHash(other, theirs[index + 1])) return false;

    const [first, second] = [exactNumber(piece), exactNumber(other)];
    return typeof first === "number" && typeof second === "number" && Math.abs(first - second) <= tolerance;
  });
}
