/** Edit distance in which swapping two neighbours counts once. */
function distance(left: string, right: string): number {
  const rows = Array.from({ length: left.length + 1 }, (_, i) => [i]);
  rows[0] = Array.from({ length: right.length + 1 }, (_, j) => j);
  for (let i = 1; i <= left.length; i++) {
    for (let j = 1; j <= right.length; j++) {
      const change = rows[i - 1][j - 1] + (left[i - 1] === right[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && left[i - 1] === right[j - 2] && left[i - 2] === right[j - 1];
      const swap = swapped ? rows[i - 2][j - 2] + 1 : Infinity;
      rows[i][j] = Math.min(rows[i - 1][j] + 1, rows[i][j - 1] + 1, change, swap);
    }
  }
  return rows[left.length][right.length];
}

/** Whether a name has a word that reverses its meaning, as `not_matches`, `notMatches` and `--no-color` do. */
function isNegative(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().split(/[^a-z]+/);
  return words.some((word) =>
    /^(?:not(?:contain|match|equal|exist|call)\w*|not?|non|nto|never|without|(?:do|does|is)nt|absent|missing)$/.test(
      word,
    )
  );
}

/** A typo may hit the very word that negates, as in `nt_contains` or `path_absnet`. */
function isSlipOfNegative(word: string, candidate: string): boolean {
  return isNegative(candidate) && distance(word.slice(0, 100), candidate) <= 1;
}

/** The known word that was most likely meant, if any is close. It is never the opposite of what was typed. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const fold = (text: string): string => text.slice(0, 100).toLowerCase().replace(/[-_]/g, "");
  const typed = fold(word);

  let best: string | undefined;
  let bestScore = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const folded = fold(candidate);
    if (folded !== typed && isNegative(candidate) !== isNegative(word) && !isSlipOfNegative(word, candidate)) continue;
    // One word inside the other, as "timeout" is in "timeout_seconds", ranks between one slip and two.
    const overlaps = Math.min(typed.length, folded.length) >= 3 && (folded.includes(typed) || typed.includes(folded));
    const score = Math.min(distance(typed, folded), overlaps ? 1.5 : Infinity);
    if (score < bestScore) [best, bestScore] = [candidate, score];
  }
  return best;
}

/** `did you mean "x"?`, or else the list of what is valid. */
export function suggest(word: string, known: readonly string[]): string {
  const match = nearest(word, known);
  if (match !== undefined) return `did you mean "${match}"?`;
  return `use one of: ${known.slice(0, 30).join(", ")}${known.length > 30 ? ", …" : ""}`;
}
