/** Ways in which source code replaces the checks that tests rely on. */
const REPLACEMENTS = [
  // `assert.equal = ...`, also straight after `require("node:assert")`.
  /\bassert(?:\/strict)?(?:["']\))?(?:\.\w+)+\s*=(?![=>])/g,
  // The same through another name, and Python's `TestCase.assertEqual = ...`.
  /\.(?:strictEqual|deepStrictEqual|toBe|toEqual|assert[A-Z]\w*)\s*=(?![=>])/g,
  /\b(?:globalThis|global)\.expect\s*=(?![=>])|\bexpect\.extend\s*\(/g,
];

function countReplacements(text: string): number {
  return REPLACEMENTS.flatMap((pattern) => text.match(pattern) ?? []).length;
}

/** Whether a change adds code that replaces an assertion. A test that imports it could then no longer fail. */
export function replacesAssertions(before: string, after: string): boolean {
  return countReplacements(after) > countReplacements(before);
}
