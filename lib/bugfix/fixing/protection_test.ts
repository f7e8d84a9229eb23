import assert from "node:assert/strict";
import { globPattern } from "./protection.ts";

Deno.test("protect takes globs as .gitignore does", () => {
  const rows: [string, string, boolean][] = [
    ["*.lock", "deep/.a.lock", true],
    ["docs", "docs/a/b.md", true],
    ["docs", "mydocs/a", false],
    ["src/*.c", "src/deep/a.c", false],
    ["src/**/*.{c,h}", "src/a.h", true],
    ["/a", "b/a", false],
    ["./v[0-9]/", "v1/x", true],
    ["a+b(", "a+b(", true],
  ];
  for (const [glob, path, matches] of rows) assert.equal(globPattern(glob).test(path), matches, `${glob} ${path}`);
});
