import assert from "node:assert/strict";
import { changesOnlyComments } from "./comments.ts";

Deno.test("a comment is no change of code, on a line of its own or at the end of one", () => {
  for (const patch of ["+# fixed", "+\n-// old", "-x = 1\n+x = 1  # fixed", "-f();\n+f(); /* ok */", "-a\n+a \r"]) {
    assert.ok(changesOnlyComments(`--- a/f\n+++ b/f\n${patch}`), patch);
  }

  for (const patch of ["", "+#[inline]", "-x = 1\n+x = 2  # fixed", "-f()\n+# f()", "-f()\n+  f()"]) {
    assert.ok(!changesOnlyComments(patch), patch);
  }
});
