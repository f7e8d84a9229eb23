import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { TYPESCRIPT } from "../input/schema.ts";
import type { Content } from "../process/capture.ts";
import { checkMatcher } from "./matcher.ts";
import { matcherSchema } from "./matcher_schema.ts";
import type { Matcher } from "./step_types.ts";

function contentOf(text: string): Content {
  const bytes = Buffer.from(text);
  return {
    size: bytes.length,
    indexOf: (needle: string) => bytes.indexOf(needle),
    slice: (start: number, length: number) => bytes.subarray(start, start + length),
    text: (start = 0, length = bytes.length) => bytes.toString("utf8", start, start + length),
  } as unknown as Content;
}

async function summaryOf(matcher: Matcher): Promise<string | undefined> {
  return (await checkMatcher(matcher, contentOf("one\ntwo é\n"), "stdout"))?.summary;
}

Deno.test("a matcher holds when all its checks do, also the second time", async () => {
  const global = /two/g;
  const table = { contains: ["one", "é"], notContains: "three", matches: "^one$", equals: "one\ntwo é\n" };
  for (const matcher of ["two", global, global, table]) assert.equal(await summaryOf(matcher), undefined);
});

Deno.test("a matcher names the check that does not hold", async () => {
  const mismatches: [Matcher, string][] = [
    ["o.e", `stdout does not contain "o.e"`],
    [{ contains: ["one", "three"] }, `stdout does not contain "three"`],
    [{ notContains: ["three", "two"] }, `stdout contains "two"`],
    [{ contains: "one", matches: /^two/ }, "stdout does not match /^two/"],
    [{ contains: "one", equals: "one\ntwo é" }, "stdout is not the expected text"],
  ];
  for (const [matcher, summary] of mismatches) assert.equal(await summaryOf(matcher), summary);
});

Deno.test("a matcher that asserts nothing is refused", () => {
  const accepts = (matcher: unknown) => matcherSchema(TYPESCRIPT, { snapshots: true }).safeParse(matcher).success;
  const empty = ["", {}, { contains: [] }, { notContains: [""] }, { contains: undefined }, /.*/, { matches: "x*" }];
  assert.deepEqual(empty.filter(accepts), []);
  assert.ok(["x", /x/, { equals: "" }, { snapshot: true }].every(accepts));
});
