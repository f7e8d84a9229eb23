// A rough reading of any text with brackets and commas, so that inputs can be cut without breaking their syntax.

/** A pair of brackets. */
interface BracketPair {
  /** Where its opening bracket stands. */
  open: number;
  /** Where its own commas stand, and last its closing bracket. */
  ends: number[];
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

/** A quoted string is one piece, so that the brackets in it do not count. */
const PIECE = /"(?:[^"\\\n]|\\.){0,10000}"|[()[\]{},\n]/g;

/** The closed groups of a text in the order in which they open, and the line breaks that lie outside all groups. */
export function readBrackets(text: string): { groups: BracketPair[]; lineEnds: number[] } {
  const opened: BracketPair[] = [];
  const groups: BracketPair[] = [];
  const lineEnds: number[] = [];
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    const inner = opened.at(-1);
    if (Object.hasOwn(CLOSERS, piece)) opened.push({ open: index, ends: [] });
    else if (!inner && piece === "\n") lineEnds.push(index);
    else if (inner && piece === ",") inner.ends.push(index);
    else if (inner && piece === CLOSERS[text[inner.open]]) {
      inner.ends.push(index);
      groups.push(opened.pop()!);
    }
  }
  return { groups: groups.sort((left, right) => left.open - right.open), lineEnds };
}

/** What stands between the commas of a group. */
export function itemsOf(text: string, { open, ends }: BracketPair): string[] {
  return ends.map((end, index) => text.slice((ends[index - 1] ?? open) + 1, end));
}
