import assert from "node:assert/strict";
import { UsualOutput } from "./usual_output.ts";

Deno.test("a time on which the clean runs agree by chance makes no message", () => {
  const logged = (stderr: string) => ({ stdout: "", stderr });
  const usualOutput = new UsualOutput([logged("12:00:01 start\n"), logged("12:00:01 start\n")]);
  assert.ok(!usualOutput.hasMessage(logged("12:00:02 start\n")));
  assert.ok(usualOutput.hasMessage(logged("12:00:02 start\n12:00:02 disk full\n")));
});
