import assert from "node:assert/strict";
import { namesFile } from "./naming.ts";

Deno.test("a file is named only by the whole of its name", () => {
  const names = (stderr, path) => namesFile({ stdout: "", stderr }, path);
  assert.ok(names("Unable to create '/x/.git/HEAD.lock': File exists.", ".git/HEAD.lock"));
  assert.ok(names("remove a+(1).", "a+(1)"));
  assert.ok(!names("cannot lock", "c"));
  assert.ok(!names("f.gz already exists", "f"));
  assert.ok(!names("cannot open out/x", "out"));
});
