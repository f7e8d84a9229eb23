import assert from "node:assert/strict";
import { shortageIn } from "./shortage.ts";

Deno.test("each shortage is told by the system's words, and has its own fix", () => {
  const fixes = {
    "No space left on device (os error 28): mkdir '/tmp/x'": /TMPDIR/,
    "Disk quota exceeded (os error 122)": /TMPDIR/,
    "Failed to spawn 'deno': Too many open files (os error 24)": /ulimit -n/,
    "Resource temporarily unavailable (os error 11)": /ulimit -u/,
    "OS can't spawn worker thread": /ulimit -u/,
    "Cannot allocate memory (os error 12)": /ulimit -v/,
  };
  for (const [message, fix] of Object.entries(fixes)) assert.match(shortageIn(message)?.fix ?? "", fix, message);
  assert.equal(shortageIn("No such file or directory (os error 2)"), undefined);
});
