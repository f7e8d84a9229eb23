import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { nameMatcher, pathMatcher } from "./glob.ts";
import { escapeRegExp } from "./text.ts";

Deno.test("in a name, only * and ? are special", () => {
  const rows: [string, string, boolean][] = [
    ["test_*[go]", "test_push[go]", true],
    ["test_*[go]", "test_pushg", false],
    ["test_a[?]", "test_a[😀]", true],
    ["!*", "a", false],
    ["*(a|b)", "a", false],
    ["{a,b}*", "a", false],
    ["*", ".hidden\nname", true],
    ["test_a", "test_ab", false],
  ];
  for (const [glob, name, matches] of rows) assert.equal(nameMatcher(glob)(name), matches, `${glob} ${name}`);
});

Deno.test("no punctuation in a name has a meaning of its own", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab*?*?!\"#$%&'()+,-.:;<=>@[\\]^_`{|}~ \né😀"), maxLength: 6 });
  const property = fc.property(text, fc.constantFrom("", "a", ".a", "\n"), (glob, filler) => {
    const expected = new RegExp(`^${escapeRegExp(glob).replaceAll("\\*", ".*").replaceAll("\\?", ".")}$`, "su");
    const name = glob.replaceAll("*", filler);
    fc.pre(!["", ".", ".."].includes(name));
    for (const tried of [name, `${name}x`, `x${name}`]) assert.equal(nameMatcher(glob)(tried), expected.test(tried));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

Deno.test("paths match as in .gitignore, with braces", () => {
  const rows: [string, string, boolean][] = [
    ["*.lock", "deep/.a.lock", true],
    ["*.lock", "line\nbreak/a.lock", true],
    ["*.lock", "a.LOCK", false],
    ["docs", "docs/a/b.md", true],
    ["docs", "mydocs/a", false],
    ["src/*.c", "src/deep/a.c", false],
    ["src/**/*.{c,h}", "src/a.h", true],
    ["src/**.c", "src/a/b/c.c", true],
    ["src/**.c", "src/a.c", true],
    ["src/**", "src/a/b", true],
    ["{,.}pytest.{ini,toml}", "a/.pytest.ini", true],
    ["{,.}pytest.{ini,toml}", "pytest.toml", true],
    ["/a", "b/a", false],
    ["./v[0-9]/", "v1/x", true],
    ["v[!0-9]", "v1", false],
    ["v[!0-9]", "vx", true],
    ["a+b(", "a+b(", true],
    ["!a", "b", false],
    ["#a", "#a", true],
    ["app/(shop)", "app/(shop)/page.tsx", true],
  ];
  for (const [glob, path, matches] of rows) assert.equal(pathMatcher([glob])(path), matches, `${glob} ${path}`);
});
