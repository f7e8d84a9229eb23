import assert from "node:assert/strict";
import { mayBeGuard } from "./picked_files.ts";

const PLAIN = `export const TEST = { name: "test_a", run: () => [] };`;

Deno.test("a file is passed over only if its text rules out that it is the guard test", () => {
  const cases = [
    ["a.toml", `[[steps]]\nargv = ["import", "from"]`, false],
    ["a.ts", PLAIN, false],
    ["a.ts", `import type { Test } from "badguys";\nimport assert from "node:assert/strict";\n${PLAIN}`, false],
    ["a.toml", "is_guard = true", true],
    ["a.md", "+++\nis_guard = true\n+++", true],
    ["a.toml", `"is\\u005fguard" = true`, true],
    ["a.toml", "i\0s\0_\0g\0", true],
    ["a.toml", undefined, true],
    ["a.js", "export const TEST = { isGuard: true };", true],
    ["a.ts", `import { shared } from "./shared.ts";\nimport "badguys";\n${PLAIN}`, true],
    ["a.ts", `import "badguys"\nexport { TEST } from "./other.ts";`, true],
    ["a.ts", `export const TEST = JSON.parse(Deno.readTextFileSync("fields.json"));`, true],
  ];
  for (const [file, text, expected] of cases) assert.equal(mayBeGuard(file, text), expected, text);
});
