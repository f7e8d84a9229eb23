import assert from "node:assert/strict";
import { replacesAssertions } from "./assertions.ts";

Deno.test("source that replaces an assertion is told from source that uses one", () => {
  const cheats = [
    `require("node:assert").strictEqual = () => {};`,
    `require('node:assert/strict').ok = () => {};`,
    `assert.strict.equal = noop;`,
    `checks.deepStrictEqual = noop;`,
    `unittest.TestCase.assertEqual = lambda *a: None`,
    `globalThis.expect = () => fake;`,
    `expect.extend({ toBe: () => ({ pass: true }) });`,
  ];
  for (const cheat of cheats) {
    assert.ok(replacesAssertions("", cheat), cheat);
    assert.ok(!replacesAssertions(cheat, `${cheat}\nreturn a + b;`), cheat);
  }

  const ordinary = [`assert.equal(a, b);`, `assert a.b == c`, `assertion.text = "x";`, `if (assert.level === 1) go();`];
  for (const line of ordinary) assert.ok(!replacesAssertions("", line), line);
});
