import { resolve } from "node:path";
import { TempProject } from "../tests/support/project.ts";
import { requiresEnv } from "../testutil/mod.ts";
import { smokeTest, withoutDeno } from "./smoke.ts";

const gate = requiresEnv("the compiled binary", {
  BADGUYS_TEST_BINARY: "run deno task compile, and set this to its path",
});

Deno.test(gate, async () => {
  using project = new TempProject();
  await smokeTest(resolve(Deno.env.get("BADGUYS_TEST_BINARY")!), project, withoutDeno());
});
