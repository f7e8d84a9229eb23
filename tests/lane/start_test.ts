import assert from "node:assert/strict";
import { LANE_ROLES } from "../../lib/model/protocol.ts";
import { assertExit } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

// Deno runs this before any of badguys. Only the first lane finds the marker missing.
const HANGS_ONCE = `const marker = __dirname + "/hung";
if (Deno.args.includes("${LANE_ROLES.test}") && !require("node:fs").existsSync(marker)) {
  Deno.mkdirSync(marker);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100_000);
}
`;

Deno.test("a lane that hangs as it starts is replaced", async () => {
  using project = new TempProject({ ...suite("", { "test_a.toml": sh("true") }), "hang.cjs": HANGS_ONCE });

  const ran = await project.run([], { env: { NODE_OPTIONS: `--require ${project.path("hang.cjs")}` } });
  assertExit(ran, 0, "1 passed");
  assert.ok(project.has("hung"));
});
