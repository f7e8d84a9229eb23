import assert from "node:assert/strict";
import { diffText } from "../base/diff.ts";
import type { Problem } from "../base/problem.ts";
import { checkMatcher } from "../model/matcher.ts";
import type { Matcher } from "../model/step_types.ts";
import { Capture } from "../process/capture.ts";
import { describeProblem } from "./wording.ts";

async function problemOf(matcher: Matcher, stdout: string): Promise<Problem> {
  const content = Capture.of(stdout);
  const found = await checkMatcher(matcher, content, "stdout");
  return { ...found!, checked: "stdout", stdout: content.tail(), stderr: "a warning" };
}

Deno.test("a mismatch shows the output once, and keeps the other stream", async () => {
  for (const output of ["one\nmiddle\nthree\n", "middle\n"]) {
    for (const matcher of [{ equals: "one\ntwo\nthree\n" }, "two"]) {
      const text = describeProblem(await problemOf(matcher, output));
      assert.equal(text.split("middle").length, 2, text);
      assert.match(text, /a warning/);
    }
  }
});

Deno.test("a diff is coloured, and what a tool prints is not", async () => {
  const problem = { ...await problemOf({ equals: "old\n" }, "new\x1b\n"), stderr: "-x" };
  const text = describeProblem(problem, (colour, line) => `<${colour}>${line}`);
  assert.match(text, /\| <red>-old\n +\| <green>\+new\\x1b\n/);
  assert.match(text, /\| -x\n/);
});

Deno.test("a diff spells out what cannot be seen", async () => {
  const diff = await diffText("a\nb\nc d\n", "a \nb\r\nc\xa0d\n", ["expected", "actual"]);
  assert.ok(diff.endsWith("+a\\x20\n+b\\r\n+c\\u00a0d"), diff);
});
